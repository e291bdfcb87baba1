/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_OPS_RSA_CRYPT_H
#define _NCR_OPS_RSA_CRYPT_H

#include "base/hash.h"

#define NCR_PKCS1_OVERHEAD 11

struct ncr_key;
struct ncr_rsa_padding;

/* An RSA key with a padding, for sessions and for wrapping. */
struct ncr_rsa_crypt {
	const struct ncr_rsa_padding *padding;
	const struct ncr_key *key;		/* not a reference */
	size_t size;				/* of the modulus */
	size_t max_len;				/* of a message */

	/* For OAEP. */
	const struct ncr_hash_type *hash;
	const struct ncr_hash_type *mgf_hash;
	u8 label_hash[NCR_MAX_DIGEST_SIZE];
};

struct ncr_rsa_padding {
	int (*setup)(struct ncr_rsa_crypt *crypt, struct ncr_request *req);
	int (*encode)(const struct ncr_rsa_crypt *crypt, struct ncr_bytes message, u8 *block);
	/*
	 * Leaves the message at the end of @block and returns its length. Until
	 * then, no branch or address depends on what the block holds.
	 */
	ssize_t (*decode)(const struct ncr_rsa_crypt *crypt, const u8 *ciphertext, u8 *block);
};

int ncr_rsa_crypt_setup(struct ncr_rsa_crypt *crypt, struct ncr_request *req,
			const struct ncr_rsa_padding *padding, struct ncr_key *key);
int ncr_rsa_encrypt(const struct ncr_rsa_crypt *crypt, struct ncr_bytes message, u8 *block);
ssize_t ncr_rsa_decrypt(const struct ncr_rsa_crypt *crypt, const u8 *ciphertext, u8 *block);

#endif /* _NCR_OPS_RSA_CRYPT_H */
