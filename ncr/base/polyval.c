// SPDX-License-Identifier: GPL-2.0-only
/*
 * On arm64 with PMULL, the crypto API's only "ghash" looks its key up in tables, whose timing can
 * leak it. Its "polyval" uses that instruction, and gives GHASH if every block is reversed: see
 * appendix A of RFC 8452.
 */

#include <crypto/hash.h>
#include <linux/slab.h>
#include <linux/unaligned.h>

#include "pages.h"
#include "polyval.h"

static void reverse_block(u8 *block)
{
	u64 high = get_unaligned_be64(block), low = get_unaligned_be64(block + sizeof(u64));

	put_unaligned_le64(low, block);
	put_unaligned_le64(high, block + sizeof(u64));
}

/* Reverses GHASH's key, and multiplies it by x. */
static void convert_key(u8 *out, const u8 *key)
{
	u64 high = get_unaligned_be64(key), low = get_unaligned_be64(key + sizeof(u64));
	u64 carry = -(high >> 63);

	put_unaligned_le64(low << 1 ^ (carry & 1), out);
	put_unaligned_le64((high << 1 | low >> 63) ^ (carry & 0xc2ULL << 56), out + sizeof(u64));
}

int ncr_ghash_start(struct ncr_ghash *ghash, struct ncr_tfm_cache *tfms, const u8 *key)
{
	struct crypto_shash *tfm;

	convert_key(ghash->blocks, key);
	tfm = ncr_tfm_shash(tfms, "polyval", (struct ncr_bytes){ ghash->blocks, GHASH_BLOCK_SIZE });
	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	ghash->desc = ghash->desc ?: kmalloc(sizeof(*ghash->desc) + crypto_shash_descsize(tfm),
					     GFP_KERNEL_ACCOUNT);
	if (!ghash->desc)
		return -ENOMEM;
	ghash->desc->tfm = tfm;
	ghash->used = 0;
	return crypto_shash_init(ghash->desc);
}

static int flush_blocks(struct ncr_ghash *ghash)
{
	size_t len = ghash->used;

	for (size_t at = 0; at < len; at += GHASH_BLOCK_SIZE)
		reverse_block(ghash->blocks + at);
	ghash->used = 0;
	return crypto_shash_update(ghash->desc, ghash->blocks, len);
}

static int absorb_piece(void *state, const u8 *data, size_t len)
{
	struct ncr_ghash *ghash = state;
	int err = 0;

	for (size_t part; len && !err; data += part, len -= part) {
		part = min(len, sizeof(ghash->blocks) - ghash->used);
		memcpy(ghash->blocks + ghash->used, data, part);
		ghash->used += part;
		if (ghash->used == sizeof(ghash->blocks))
			err = flush_blocks(ghash);
	}
	return err;
}

int ncr_ghash_absorb(struct ncr_ghash *ghash, struct scatterlist *sg, size_t len)
{
	return ncr_pages_each_piece(sg, len, absorb_piece, ghash);
}

int ncr_ghash_end(struct ncr_ghash *ghash, u8 *value)
{
	int err = flush_blocks(ghash) ?: crypto_shash_final(ghash->desc, value);

	reverse_block(value);
	return err;
}

void ncr_ghash_release(struct ncr_ghash *ghash)
{
	kfree_sensitive(ghash->desc);
}
