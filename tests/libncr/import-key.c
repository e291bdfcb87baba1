// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * import-key FILE keep|free: takes a DER private key through every function that
 * handles secrets, and stops twice, so that its memory can be searched.
 */
#include <err.h>
#include <fcntl.h>
#include <ncr/der.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void stop(int number __attribute__((unused)))
{
	raise(SIGSTOP);
}

int main(int argc, char **argv)
{
	uint8_t *file = malloc(NCR_MAX_CALL), *again;
	struct ncr_params *key, *exported;
	struct ncr *ncr;
	ssize_t len;
	int handle;

	if (argc != 3 || !file)
		errx(2, "usage: import-key FILE keep|free");
	len = read(open(argv[1], O_RDONLY), file, NCR_MAX_CALL);
	if (len < 0)
		err(1, "%s", argv[1]);
	if (ncr_open(&ncr) || ncr_der_decode_private(file, len, &key))
		errx(1, "%s", ncr_error());
	ncr_free(file);

	ncr_params_set_u32(key, NCR_ATTR_FLAGS, NCR_KEY_EXPORTABLE);
	handle = ncr_key_import(ncr, key);
	if (handle < 0 || ncr_key_export(ncr, handle, &exported) ||
	    ncr_der_encode_private(exported, &again) < 0)
		errx(1, "%s", ncr_error());
	ncr_free(again);
	ncr_params_free(key);
	if (strcmp(argv[2], "keep"))
		ncr_params_free(exported);

	raise(SIGSTOP);
	/* A signal's frame puts the registers in memory too, but overwrites the stack. */
	signal(SIGUSR1, stop);
	raise(SIGUSR1);
	return 0;
}
