/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unsigned integers of a fixed number of words, the least significant first.
 *
 * s2n-bignum's generic routines, bignum_*(), work on these, and need no section. Here is the
 * little that they lack. Each function runs in a time that depends on the widths alone.
 */
#ifndef _NCR_NUMBER_H
#define _NCR_NUMBER_H

#include "arch.h"
#include "backend.h"

#define NCR_MAX_WORDS (NCR_RSA_MAX_BITS / 64)

/* From and to @size big-endian bytes, which fit the number's width. */
void ncr_num_load(u64 *r, size_t words, const u8 *bytes, size_t size);
void ncr_num_store(u8 *bytes, size_t size, const u64 *a);
/* Loads as many of a digest's first bits as @bits allows, as DSA and ECDSA do. */
void ncr_num_load_digest(u64 *r, size_t bits, const u8 *digest, size_t size);

/* Exchanges @a and @b if @swap is 1, and not if it is 0. */
void ncr_num_swap(u64 *a, u64 *b, u64 swap, size_t words);
/* Divides @a by @m in place, slowly. The remainder is as wide as @m. May sleep. */
void ncr_num_divide(u64 *a, size_t a_words, u64 *rest, const u64 *m, size_t words);
/* Draws uniformly from 0 < r < bound, where bound > 1. Not for use in a section. */
void ncr_num_random(u64 *r, const u64 *bound, size_t words);

static inline bool ncr_num_is(const u64 *a, u64 value, size_t words)
{
	return bignum_eq(words, a, 1, &value);
}

static inline bool ncr_num_equal(const u64 *a, const u64 *b, size_t words)
{
	return bignum_eq(words, a, words, b);
}

static inline bool ncr_num_less(const u64 *a, const u64 *b, size_t words)
{
	return bignum_lt(words, a, words, b);
}

/* Tells whether 0 < a < bound. */
static inline bool ncr_num_in_range(const u64 *a, const u64 *bound, size_t words)
{
	return !bignum_iszero(words, a) && ncr_num_less(a, bound, words);
}

/* Reduces r < 2 * m modulo m. */
static inline void ncr_num_trim(u64 *r, const u64 *m, size_t words)
{
	bignum_optsub(words, r, r, bignum_lt(words, r, words, m) ^ 1, m);
}

#endif /* _NCR_NUMBER_H */
