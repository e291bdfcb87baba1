/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A host's two TPM keys. Both are primary keys of the endorsement hierarchy, on P-256 and from
 * fixed templates, so a host stores neither, and a point says all there is to say about one.
 */
#ifndef ATTEST_KEYS_H
#define ATTEST_KEYS_H

#include <nettle/ecc.h>
#include <tss2/tss2_tpm2_types.h>

#include "message.h"

#define COORDINATE_SIZE	32
#define TPM_NAME_SIZE	(2 + DIGEST_SIZE)
#define TPM_CODE_SIZE	sizeof("0000-0000-0000-0000-0000-0000")

/* Big-endian. A signature's r and s have this shape too. */
struct point {
	uint8_t x[COORDINATE_SIZE];
	uint8_t y[COORDINATE_SIZE];
};

struct tpm_keys {
	struct point endorsement;
	struct point attestation;
};

extern const TPMT_PUBLIC endorsement_template, attestation_template;
extern const TPML_PCR_SELECTION quoted_pcrs;

/* The TPM's name for the attestation key, which covers its attributes. */
bool attestation_key_name(uint8_t name[TPM_NAME_SIZE], const struct point *key);
/* What a person compares, to know an endorsement key. */
void endorsement_code(char code[TPM_CODE_SIZE], const struct point *key);

/* False if @point is not on the curve. Either way, clear @out afterwards. */
bool point_load(struct ecc_point *out, const struct point *point);
void point_store(struct point *out, const struct ecc_point *point);

#endif /* ATTEST_KEYS_H */
