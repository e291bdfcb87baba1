/* SPDX-License-Identifier: GPL-2.0-or-later */
/* TPM2_MakeCredential, without a TPM. */
#ifndef ATTEST_CREDENTIAL_H
#define ATTEST_CREDENTIAL_H

#include "keys.h"

#define CREDENTIAL_SECRET_SIZE 32

struct credential {
	struct point ephemeral;
	uint8_t mac[DIGEST_SIZE];
	uint8_t encrypted[2 + CREDENTIAL_SECRET_SIZE];
};

/*
 * Makes a new @secret, which only a TPM that holds both @keys gets out of @credential. False if
 * one of them is not on the curve.
 */
bool credential_make(struct credential *credential, uint8_t secret[CREDENTIAL_SECRET_SIZE],
		     const struct tpm_keys *keys);

#endif /* ATTEST_CREDENTIAL_H */
