/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_OPS_SIGNATURE_H
#define _NCR_OPS_SIGNATURE_H

#include "base/hash.h"

struct ncr_key;
struct ncr_signer;

struct ncr_signature {
	const struct ncr_signer *signer;
	const struct ncr_key *key;		/* the session's */
	const struct ncr_hash_type *hash;	/* NULL if the input is signed as it is */
	struct shash_desc *desc;		/* NULL unless we do the hashing */
	struct ncr_sponge *mu;			/* in its place, for ML-DSA */
	const char *digest_name;		/* if the caller has done the hashing */
	size_t digest_size;
	size_t max_input;			/* if nobody does; zero for any length */
	bool may_be_empty;			/* that input */
	size_t len;				/* of a signature */

	/* For PSS. */
	const struct ncr_hash_type *mgf_hash;
	u32 salt_len;
};

/* A signature scheme. @text is in kernel memory, and @value has the length that @setup chose. */
struct ncr_signer {
	int (*setup)(struct ncr_signature *sig, struct ncr_request *req);
	int (*sign)(const struct ncr_signature *sig, struct ncr_bytes text, u8 *value);
	/* Returns -EKEYREJECTED if the signature is wrong. */
	int (*verify)(const struct ncr_signature *sig, struct ncr_bytes text, const u8 *value);
};

#endif /* _NCR_OPS_SIGNATURE_H */
