// SPDX-License-Identifier: GPL-2.0-only
#include "product.h"
#include "section.h"

static size_t largest_tile(size_t words)
{
	return words >= 32 ? 32 : words >= 16 ? 16 : 8;
}

static __always_inline void square_tile(struct ncr_product_scratch *s, u64 *r, const u64 *a,
					size_t words)
{
	if (words == 16)
		bignum_ksqr_16_32(r, a, s->karatsuba);
	else if (words == 32)
		bignum_ksqr_32_64(r, a, s->karatsuba);
	else
		bignum_sqr_8_16(r, a);
}

static __always_inline void multiply_tile(struct ncr_product_scratch *s, u64 *r, const u64 *a,
					  const u64 *b, size_t words)
{
	if (a == b)
		square_tile(s, r, a, words);
	else if (words == 16)
		bignum_kmul_16_32(r, a, b, s->karatsuba);
	else if (words == 32)
		bignum_kmul_32_64(r, a, b, s->karatsuba);
	else
		bignum_mul_8_16(r, a, b);
}

/* Sets @r to a * b, where @b is one tile wide and @a several. No sum here can overflow. */
static void multiply_row(struct ncr_product_scratch *s, u64 *r, const u64 *a, size_t words,
			 const u64 *b, size_t tile)
{
	multiply_tile(s, r, a, b, tile);
	for (size_t i = tile; i < words; i += tile) {
		multiply_tile(s, s->tile, a + i, b, tile);
		bignum_add(2 * tile, r + i, 2 * tile, s->tile, tile, r + i);
	}
}

/* Tiles never grow from one to the next, so each divides the width that is done before it. */
static void multiply_tiles(struct ncr_product_scratch *s, u64 *r, const u64 *a, const u64 *b,
			   size_t words)
{
	size_t done = largest_tile(words);

	multiply_tile(s, r, a, b, done);
	while (done < words) {
		size_t tile = largest_tile(words - done), row = done + tile;
		u64 *middle = r + done, *other = a == b ? s->row : s->column;

		multiply_tile(s, middle + done, a + done, b + done, tile);
		multiply_row(s, s->row, a, done, b + done, tile);
		if (a != b)
			multiply_row(s, other, b, done, a + done, tile);
		s->row[row] = bignum_add(row, s->row, row, s->row, row, other);
		bignum_add(row + tile, middle, row + tile, middle, row + 1, s->row);
		done = row;
	}
}

void ncr_product(struct ncr_product_scratch *s, u64 *r, const u64 *a, const u64 *b, size_t words)
{
	if (ncr_cpu_is_fast)
		multiply_tiles(s, r, a, b, words);
	else if (a == b)
		bignum_sqr(2 * words, r, words, a);
	else
		bignum_mul(2 * words, r, words, a, words, b);
}
