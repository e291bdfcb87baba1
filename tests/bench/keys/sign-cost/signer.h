/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef SIGNER_H
#define SIGNER_H

#include <openssl/evp.h>
#include <stdint.h>

#include "p11.h"

/* RSA-PSS and ECDSA sign this as a SHA-256 digest, and Ed25519 as its message. */
#define INPUT_SIZE	P11_INPUT_SIZE
#define MAX_SIGNATURE	512

struct signature {
	uint8_t data[MAX_SIGNATURE];
	size_t len;
};

/* Each of these ends the program if it fails. */
void openssl_open(const char *key_file);
int openssl_key_type(void);
void openssl_sign(const uint8_t *input, struct signature *signature);
void openssl_verify(const uint8_t *input, const struct signature *signature);
/* From r and s at full width, as PKCS#11 gives them. */
void openssl_encode_ecdsa(struct signature *signature);

#endif /* SIGNER_H */
