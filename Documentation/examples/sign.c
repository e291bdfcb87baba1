// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes an Ed25519 key in the kernel, signs a message and tries to read the key.
 *
 *	cc sign.c -o sign $(pkg-config --cflags --libs libncr)
 *	./sign hello
 */
#include <ncr/der.h>
#include <ncr/ncr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ssize_t must(ssize_t result)
{
	if (result < 0) {
		fprintf(stderr, "sign: %s\n", ncr_error());
		exit(1);
	}
	return result;
}

static void show(const char *name, const uint8_t *data, size_t len)
{
	printf("%s: ", name);
	while (len--)
		printf("%02x", *data++);
	printf("\n");
}

int main(int argc, char **argv)
{
	struct ncr_params *policy = ncr_params_new(), *how = ncr_params_new(), *info, *secret;
	const char *message = argc > 1 ? argv[1] : "";
	uint8_t signature[64], *der;
	struct ncr *ncr;
	ssize_t len;
	int key;

	must(ncr_open(&ncr));
	ncr_params_set_u32(policy, NCR_ATTR_TYPE, NCR_TYPE_ED25519);
	ncr_params_set_u32(policy, NCR_ATTR_FLAGS, NCR_KEY_SIGN);
	key = must(ncr_key_generate(ncr, policy));

	must(ncr_key_info(ncr, key, &info));
	len = must(ncr_der_encode_public(info, &der));
	show("public key", der, len);

	ncr_params_set_u32(how, NCR_ATTR_ALGORITHM, NCR_ALG_ED25519);
	len = must(ncr_once(ncr, NCR_OP_SIGN, key, how, message, strlen(message),
			    signature, sizeof(signature)));
	show("signature", signature, len);

	if (ncr_key_export(ncr, key, &secret) < 0)
		printf("export refused: %s\n", ncr_error());

	ncr_free(der);
	ncr_params_free(secret);
	ncr_params_free(info);
	ncr_params_free(how);
	ncr_params_free(policy);
	ncr_close(ncr);
	return 0;
}
