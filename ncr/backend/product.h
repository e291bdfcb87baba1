/* SPDX-License-Identifier: GPL-2.0-only */
/* Products of long numbers, put together from s2n-bignum's fast ones of 8, 16 and 32 words. */
#ifndef _NCR_PRODUCT_H
#define _NCR_PRODUCT_H

#include "number.h"

/* Widths are multiples of the smallest tile. */
#define NCR_MIN_TILE 8
#define NCR_MAX_TILE 32

struct ncr_product_scratch {
	u64 row[NCR_MAX_WORDS + 1], column[NCR_MAX_WORDS];
	u64 tile[2 * NCR_MAX_TILE], karatsuba[3 * NCR_MAX_TILE];
};

/*
 * Sets @r, which has twice the width and shares nothing, to a * b. A square, where @a is @b,
 * is faster. For use in a section. The time depends on the width alone.
 */
void ncr_product(struct ncr_product_scratch *s, u64 *r, const u64 *a, const u64 *b, size_t words);

#endif /* _NCR_PRODUCT_H */
