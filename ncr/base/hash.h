/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_HASH_H
#define _NCR_HASH_H

#include <crypto/hash.h>

#include "request.h"

#define NCR_MAX_DIGEST_SIZE 64

struct ncr_hash_type {
	const char *name;
	const char *driver;		/* the crypto API's names for it and for its HMAC */
	const char *hmac_driver;
	u8 size;
	u8 oid_len;
	u8 oid[9];
	bool legacy;
	bool collides;			/* legacy in signatures, and not for hashing keys */
};

bool ncr_hash_is_known(u32 id);
const struct ncr_hash_type *ncr_hash_choose(struct ncr_request *req, u32 id);
const struct ncr_hash_type *ncr_hash_find(struct ncr_request *req, enum ncr_attr attr);
const struct ncr_hash_type *ncr_hash_get(enum ncr_hash id);
struct crypto_shash *ncr_hash_tfm(const struct ncr_hash_type *hash);
struct crypto_shash *ncr_hmac_new(const struct ncr_hash_type *hash, struct ncr_bytes key);
void ncr_hash_exit(void);

struct shash_desc *ncr_hash_start(struct crypto_shash *tfm);
int ncr_hash_absorb(struct shash_desc *desc, struct ncr_span span);
int ncr_hash_pieces(struct crypto_shash *tfm, const struct ncr_bytes *pieces, size_t count,
		    u8 *digest);

#endif /* _NCR_HASH_H */
