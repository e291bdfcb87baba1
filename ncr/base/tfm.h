/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TFM_H
#define _NCR_TFM_H

#include <linux/llist.h>

#include "attrs.h"

struct crypto_aead;
struct crypto_ahash;
struct crypto_shash;
struct crypto_skcipher;

/* The crypto API's word for a missing algorithm would read as a missing file or key. */
static inline int ncr_tfm_error(int err)
{
	return err == -ENOENT ? -ENOPKG : err;
}

/*
 * Transforms that are keyed once and then shared. Entries are added without a
 * lock, and stay until the cache's owner goes.
 */
struct ncr_tfm_cache {
	struct llist_head entries;
};

/*
 * Each returns the transform called @name, a string that lives for ever, or an
 * ERR_PTR(). One that is not yet cached gets @key, unless that is empty.
 */
struct crypto_shash *ncr_tfm_shash(struct ncr_tfm_cache *cache, const char *name,
				   struct ncr_bytes key);
struct crypto_ahash *ncr_tfm_ahash(struct ncr_tfm_cache *cache, const char *name,
				   struct ncr_bytes key);
struct crypto_skcipher *ncr_tfm_skcipher(struct ncr_tfm_cache *cache, const char *name,
					 struct ncr_bytes key);
struct crypto_aead *ncr_tfm_aead(struct ncr_tfm_cache *cache, const char *name,
				 struct ncr_bytes key);
void ncr_tfm_cache_clear(struct ncr_tfm_cache *cache);

#endif /* _NCR_TFM_H */
