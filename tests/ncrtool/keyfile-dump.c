// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * keyfile-dump PASSWORD [MUTATIONS] <FILE
 *
 * Prints what ncrtool's parser finds in a file: "private" and the secret components, "public"
 * or "cert" and the DER, or else "error", an errno and the message. With MUTATIONS it first parses
 * that many damaged copies, for the sanitizers to watch, and prints how many were refused.
 */
#include <ncr/der.h>
#include <stdio.h>
#include <stdlib.h>

#include "keyfile/keyfile.h"

static void print_hex(const char *before, struct bytes data, const char *after)
{
	printf("%s", before);
	for (size_t i = 0; i < data.len; i++)
		printf("%02x", data.data[i]);
	printf("%s", after);
}

static void print_private(const struct ncr_params *key)
{
	static const enum ncr_attr secrets[] = {
		NCR_ATTR_SECRET, NCR_ATTR_RSA_D, NCR_ATTR_RSA_P, NCR_ATTR_RSA_Q,
	};

	printf("private");
	for_each_row(attr, secrets) {
		struct bytes value;

		value.data = ncr_params_get(key, *attr, &value.len);
		if (value.data)
			print_hex(" ", value, "");
	}
	putchar('\n');
}

static void print_contents(const struct keyfile *file)
{
	uint8_t *der = NULL;
	ssize_t len = file->public_key ? ncr_der_encode_public(file->public_key, &der) : 0;

	if (file->private_key)
		print_private(file->private_key);
	if (len > 0)
		print_hex("public ", bytes_of(der, len), "\n");
	ncr_free(der);
	for (size_t i = 0; i < file->cert_count; i++)
		print_hex("cert ", file->certs[i], "\n");
}

/* Cuts the file short or changes a byte. The copy has no slack, so an overrun is seen. */
static bool mutation_is_refused(struct bytes data, const char *password, unsigned int *seed)
{
	size_t at = rand_r(seed) % data.len, len = rand_r(seed) % 4 ? data.len : at + 1;
	struct keyfile file = { 0 };
	uint8_t *copy = malloc(len);
	int err;

	if (!copy)
		abort();
	memcpy(copy, data.data, len);
	copy[at] ^= rand_r(seed) % 2 ? 1 << rand_r(seed) % 8 : rand_r(seed);
	err = keyfile_parse(&file, bytes_of(copy, len), password);
	if (err && !*file.error)
		abort();
	keyfile_wipe(&file);
	free(copy);
	return err;
}

int main(int argc, char **argv)
{
	static uint8_t buffer[KEYFILE_MAX_SIZE + 1];
	struct bytes data = { buffer, fread(buffer, 1, sizeof(buffer), stdin) };
	unsigned int seed = 1, refused = 0;
	struct keyfile file = { 0 };
	int err;

	if (argc < 2)
		return 2;
	for (long left = argc > 2 ? strtol(argv[2], NULL, 10) : 0; left > 0 && data.len; left--)
		refused += mutation_is_refused(data, argv[1], &seed);
	if (argc > 2)
		printf("refused %u\n", refused);

	err = keyfile_parse(&file, data, argv[1]);
	if (err)
		printf("error %d %s\n", -err, file.error);
	else
		print_contents(&file);
	keyfile_wipe(&file);
	return !!err;
}
