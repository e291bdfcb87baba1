// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/digest.h"
#include "keys.h"

#include <nettle/ecc-curve.h>
#include <stdio.h>
#include <tss2/tss2_mu.h>

#include "common/digest.h"

#define BORN_IN_TPM (TPMA_OBJECT_FIXEDTPM | TPMA_OBJECT_FIXEDPARENT | \
		     TPMA_OBJECT_SENSITIVEDATAORIGIN | TPMA_OBJECT_RESTRICTED)

/* The TCG's default for P-256, which gives the key that a maker's certificate names. */
const TPMT_PUBLIC endorsement_template = {
	.type = TPM2_ALG_ECC,
	.nameAlg = TPM2_ALG_SHA256,
	.objectAttributes = BORN_IN_TPM | TPMA_OBJECT_ADMINWITHPOLICY | TPMA_OBJECT_DECRYPT,
	/* PolicySecret(TPM_RH_ENDORSEMENT) */
	.authPolicy = { DIGEST_SIZE, {
		0x83, 0x71, 0x97, 0x67, 0x44, 0x84, 0xb3, 0xf8, 0x1a, 0x90, 0xcc, 0x8d, 0x46, 0xa5,
		0xd7, 0x24, 0xfd, 0x52, 0xd7, 0x6e, 0x06, 0x52, 0x0b, 0x64, 0xf2, 0xa1, 0xda, 0x1b,
		0x33, 0x14, 0x69, 0xaa,
	} },
	.parameters.eccDetail = {
		.symmetric = { TPM2_ALG_AES, { .aes = 128 }, { .aes = TPM2_ALG_CFB } },
		.scheme.scheme = TPM2_ALG_NULL,
		.curveID = TPM2_ECC_NIST_P256,
		.kdf.scheme = TPM2_ALG_NULL,
	},
	.unique.ecc = { .x.size = COORDINATE_SIZE, .y.size = COORDINATE_SIZE },
};

/* Being restricted, it signs nothing that looks like a quote and is not one. */
const TPMT_PUBLIC attestation_template = {
	.type = TPM2_ALG_ECC,
	.nameAlg = TPM2_ALG_SHA256,
	.objectAttributes = BORN_IN_TPM | TPMA_OBJECT_USERWITHAUTH | TPMA_OBJECT_NODA |
			    TPMA_OBJECT_SIGN_ENCRYPT,
	.parameters.eccDetail = {
		.symmetric.algorithm = TPM2_ALG_NULL,
		.scheme = { TPM2_ALG_ECDSA, { .ecdsa.hashAlg = TPM2_ALG_SHA256 } },
		.curveID = TPM2_ECC_NIST_P256,
		.kdf.scheme = TPM2_ALG_NULL,
	},
	.unique.ecc = { .x.size = COORDINATE_SIZE, .y.size = COORDINATE_SIZE },
};

const TPML_PCR_SELECTION quoted_pcrs = {
	.count = 1,
	.pcrSelections = { { TPM2_ALG_SHA256, 3, { 0xff, 0x07, 0x00 } } },
};

bool attestation_key_name(uint8_t name[TPM_NAME_SIZE], const struct point *key)
{
	TPMT_PUBLIC public = attestation_template;
	uint8_t encoded[sizeof(public)];
	size_t len = 0;

	memcpy(public.unique.ecc.x.buffer, key->x, COORDINATE_SIZE);
	memcpy(public.unique.ecc.y.buffer, key->y, COORDINATE_SIZE);
	if (Tss2_MU_TPMT_PUBLIC_Marshal(&public, encoded, sizeof(encoded), &len))
		return false;
	name[0] = 0;
	name[1] = TPM2_ALG_SHA256;
	DIGEST(name + 2, bytes_of(encoded, len));
	return true;
}

void endorsement_code(char code[TPM_CODE_SIZE], const struct point *key)
{
	uint8_t digest[DIGEST_SIZE];

	DIGEST(digest, bytes_of(key, sizeof(*key)));
	for (size_t i = 0; i < TPM_CODE_SIZE / 5; i++)
		code += sprintf(code, "%s%02x%02x", i ? "-" : "", digest[2 * i], digest[2 * i + 1]);
}

bool point_load(struct ecc_point *out, const struct point *point)
{
	mpz_t x, y;
	bool valid;

	nettle_mpz_init_set_str_256_u(x, COORDINATE_SIZE, point->x);
	nettle_mpz_init_set_str_256_u(y, COORDINATE_SIZE, point->y);
	ecc_point_init(out, nettle_get_secp_256r1());
	valid = ecc_point_set(out, x, y);
	mpz_clears(x, y, NULL);
	return valid;
}

void point_store(struct point *out, const struct ecc_point *point)
{
	mpz_t x, y;

	mpz_inits(x, y, NULL);
	ecc_point_get(point, x, y);
	nettle_mpz_get_str_256(COORDINATE_SIZE, out->x, x);
	nettle_mpz_get_str_256(COORDINATE_SIZE, out->y, y);
	mpz_clears(x, y, NULL);
}
