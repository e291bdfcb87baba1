// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * sign-loop COUNT KIND...
 *
 * Makes a key of each kind in the kernel, signs COUNT messages with it, and prints how many of the
 * signatures verify.
 */
#include <err.h>
#include <ncr/ncr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct kind {
	const char *name;
	uint32_t type, bits, algorithm;
} kinds[] = {
	{ "rsa", NCR_TYPE_RSA, 2048, NCR_ALG_RSA_PKCS1 },
	{ "p256", NCR_TYPE_EC_P256, 0, NCR_ALG_ECDSA },
	{ "p384", NCR_TYPE_EC_P384, 0, NCR_ALG_ECDSA },
	{ "p521", NCR_TYPE_EC_P521, 0, NCR_ALG_ECDSA },
	{ "ed25519", NCR_TYPE_ED25519, 0, NCR_ALG_ED25519 },
	{ "mldsa", NCR_TYPE_ML_DSA_65, 0, NCR_ALG_ML_DSA },
	{}
};

static ssize_t must(ssize_t result)
{
	if (result < 0)
		errx(1, "%s", ncr_error());
	return result;
}

static long count_valid(struct ncr *ncr, const struct kind *kind, long count)
{
	struct ncr_params *policy = ncr_params_new(), *how = ncr_params_new();
	long valid = 0;
	int key;

	ncr_params_set_u32(policy, NCR_ATTR_TYPE, kind->type);
	if (kind->bits)
		ncr_params_set_u32(policy, NCR_ATTR_BITS, kind->bits);
	ncr_params_set_u32(policy, NCR_ATTR_FLAGS, NCR_KEY_SIGN | NCR_KEY_VERIFY);
	ncr_params_set_u32(how, NCR_ATTR_ALGORITHM, kind->algorithm);
	key = must(ncr_key_generate(ncr, policy));

	for (long i = 0; i < count; i++) {
		uint8_t sig[NCR_MAX_PUBLIC];
		size_t len = must(ncr_once(ncr, NCR_OP_SIGN, key, how, &i, sizeof(i), sig,
					   sizeof(sig)));

		valid += !ncr_verify(ncr, key, how, &i, sizeof(i), sig, len);
	}
	ncr_params_free(how);
	ncr_params_free(policy);
	return valid;
}

int main(int argc, char **argv)
{
	struct ncr *ncr;

	must(ncr_open(&ncr));
	for (int i = 2; i < argc; i++) {
		const struct kind *kind = kinds;

		while (kind->name && strcmp(kind->name, argv[i]))
			kind++;
		if (!kind->name)
			errx(2, "unknown kind of key: %s", argv[i]);
		printf("%ld\n", count_valid(ncr, kind, strtol(argv[1], NULL, 10)));
	}
	ncr_close(ncr);
	return 0;
}
