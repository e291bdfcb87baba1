// SPDX-License-Identifier: GPL-2.0-only
/* AES-256-GCM-SIV (RFC 8452) as a MAC: the nonce is all zeros, and there is no plaintext. */

#include <crypto/aes.h>
#include <crypto/skcipher.h>
#include <linux/bvec.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <ncr/vectors.h>

#include "backend/backend.h"
#include "base/tfm.h"
#include "tag.h"

/* The nonce never changes, so neither do the two keys that the standard derives from it. */
struct ncr_tag_key {
	struct ncr_polyval_key hash;
	struct crypto_lskcipher *aes;
};

static int derive_keys(struct ncr_tag_key *key, const u8 *secret)
{
	u8 blocks[6][AES_BLOCK_SIZE] = { { 0 }, { 1 }, { 2 }, { 3 }, { 4 }, { 5 } };
	u8 *keys = blocks[0];
	int err;

	guard(ncr_vectors)();
	err = crypto_lskcipher_setkey(key->aes, secret, AES_KEYSIZE_256) ?:
	      crypto_lskcipher_encrypt(key->aes, keys, keys, sizeof(blocks), NULL);
	for (size_t i = 1; i < ARRAY_SIZE(blocks); i++)
		memmove((u8 *)blocks + i * sizeof(u64), blocks[i], sizeof(u64));
	ncr_polyval_prepare(&key->hash, keys);
	err = err ?: crypto_lskcipher_setkey(key->aes, keys + NCR_POLYVAL_SIZE, AES_KEYSIZE_256);
	memzero_explicit(blocks, sizeof(blocks));
	return err;
}

struct ncr_tag_key *ncr_tag_key_new(const u8 *secret)
{
	struct ncr_tag_key *key = kmalloc(sizeof(*key), GFP_NOFS);
	int err;

	if (!key)
		return ERR_PTR(-ENOMEM);
	key->aes = crypto_alloc_lskcipher("ecb(aes)", 0, 0);
	if (IS_ERR(key->aes)) {
		err = ncr_tfm_error(PTR_ERR(key->aes));
		kfree(key);
		return ERR_PTR(err);
	}
	err = derive_keys(key, secret);
	if (!err)
		return key;
	ncr_tag_key_free(key);
	return ERR_PTR(err);
}

void ncr_tag_key_free(struct ncr_tag_key *key)
{
	crypto_free_lskcipher(key->aes);
	kfree_sensitive(key);
}
EXPORT_SYMBOL_GPL(ncr_tag_key_free);

void ncr_tag(const struct ncr_tag_key *key, const struct bio_vec *pieces,
	     struct page *const *from, unsigned int count, u64 first, u64 second, u8 *tags)
{
	size_t size = count * NCR_TAG_SIZE;

	guard(ncr_vectors)();
	ncr_polyval_begin();
	for (u8 *tag = tags; tag < tags + size; tag += NCR_TAG_SIZE, pieces++) {
		const __le64 trailer[] = {
			cpu_to_le64(first++), cpu_to_le64(second),
			cpu_to_le64((pieces->bv_len + 2 * sizeof(u64)) * BITS_PER_BYTE), 0
		};
		u8 *data = page_address(pieces->bv_page) + pieces->bv_offset;

		memset(tag, 0, NCR_TAG_SIZE);
		if (from)
			ncr_polyval_copy(tag, &key->hash, data, pieces->bv_len,
					 page_address(*from++));
		else
			ncr_polyval(tag, &key->hash, data, pieces->bv_len);
		ncr_polyval(tag, &key->hash, (const u8 *)trailer, sizeof(trailer));
		tag[NCR_TAG_SIZE - 1] &= 0x7f;
	}
	ncr_polyval_end();
	/* A bare hash would give its key away. */
	if (WARN_ON_ONCE(crypto_lskcipher_encrypt(key->aes, tags, tags, size, NULL)))
		get_random_bytes(tags, size);
}
EXPORT_SYMBOL_GPL(ncr_tag);
