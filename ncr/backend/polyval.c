// SPDX-License-Identifier: GPL-2.0-only
/*
 * RFC 8452's POLYVAL. Debian's Linux 6.12 has none for x86-64, and its GHASH takes one block at a
 * time. A product here is a * b / x^128, modulo x^128 + x^127 + x^126 + x^121 + 1.
 */
#include <linux/string.h>
#include <linux/unaligned.h>

#include "section.h"

#define GAP	5
#define COMB	0x1084210842108421ULL	/* every GAPth bit */

/* A carry-less product by ordinary ones. At most 13 terms meet in a bit: carries stay in gaps. */
static u128 multiply_words(u64 a, u64 b)
{
	const u128 comb = (u128)(COMB << 1) << 64 | COMB;
	u128 product = 0;

	for (int k = 0; k < GAP; k++) {
		u128 sum = 0;

		for (int i = 0; i < GAP; i++)
			sum ^= (u128)(a & COMB << i) * (b & COMB << (GAP + k - i) % GAP);
		product |= sum & comb << k;
	}
	return product;
}

static u128 divide_by_x64(u128 value)
{
	u128 low = (u64)value;

	return value >> 64 ^ low << 64 ^ low << 63 ^ low << 62 ^ low << 57;
}

static u128 multiply_blocks(u128 a, u128 b)
{
	u128 low = multiply_words(a, b), high = multiply_words(a >> 64, b >> 64);
	u128 middle = multiply_words(a ^ a >> 64, b ^ b >> 64) ^ low ^ high;

	return divide_by_x64(divide_by_x64(low) ^ middle) ^ high;
}

static u128 load_block(const u8 *block)
{
	return (u128)get_unaligned_le64(block + sizeof(u64)) << 64 | get_unaligned_le64(block);
}

static noinline void absorb_plainly(u8 *sum, const struct ncr_polyval_key *key, const u8 *data,
				    size_t len)
{
	u128 h = load_block(key->powers[NCR_POLYVAL_STRIDE - 1]), value = load_block(sum);

	for (size_t at = 0; at < len; at += NCR_POLYVAL_SIZE)
		value = multiply_blocks(value ^ load_block(data + at), h);
	put_unaligned_le64(value, sum);
	put_unaligned_le64(value >> 64, sum + sizeof(u64));
}

void ncr_polyval_begin(void)
{
	if (ncr_cpu_has_clmul)
		ncr_section_begin();
}

void ncr_polyval(u8 *sum, const struct ncr_polyval_key *key, const u8 *data, size_t len)
{
	if (ncr_cpu_has_clmul)
		ncr_fast_polyval(sum, key->powers, data, len);
	else
		absorb_plainly(sum, key, data, len);
}

void ncr_polyval_copy(u8 *sum, const struct ncr_polyval_key *key, u8 *data, size_t len,
		      const u8 *from)
{
	if (!ncr_cpu_has_clmul || !ncr_fast_polyval_copy(sum, key->powers, data, len, from))
		ncr_polyval(sum, key, memcpy(data, from, len), len);
}

void ncr_polyval_end(void)
{
	if (ncr_cpu_has_clmul)
		ncr_section_end();
	else
		ncr_wipe_stack(0);
}

void ncr_polyval_prepare(struct ncr_polyval_key *key, const u8 *h)
{
	memcpy(key->powers[NCR_POLYVAL_STRIDE - 1], h, NCR_POLYVAL_SIZE);
	if (!ncr_cpu_has_clmul)
		return;
	ncr_section_begin();
	for (int i = NCR_POLYVAL_STRIDE - 1; i; i--) {
		memset(key->powers[i - 1], 0, NCR_POLYVAL_SIZE);
		ncr_fast_polyval(key->powers[i - 1], key->powers, key->powers[i], NCR_POLYVAL_SIZE);
	}
	ncr_section_end();
}
