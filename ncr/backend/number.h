/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unsigned integers of a fixed number of words, the least significant first.
 *
 * These are the simple steps around wolfCrypt's multiplications. Unless its
 * comment says otherwise, each runs in a time that depends on the widths alone,
 * and its result may share memory with an argument.
 */
#ifndef _NCR_NUMBER_H
#define _NCR_NUMBER_H

#include <linux/types.h>

/* The widest modulus, and the widest RSA prime. */
#define NCR_MAX_WORDS 64
#define NCR_HALF_WORDS (NCR_MAX_WORDS / 2)

/* From and to @size big-endian bytes, which fit the number's width. No sharing. */
void ncr_num_load(ulong *r, size_t words, const u8 *bytes, size_t size);
void ncr_num_store(u8 *bytes, size_t size, const ulong *a);
/* Loads as many of a digest's first bits as @bits allows, as DSA and ECDSA do. */
void ncr_num_load_digest(ulong *r, size_t bits, const u8 *digest, size_t size);

void ncr_num_copy(ulong *r, const ulong *a, size_t words);
void ncr_num_set(ulong *r, ulong value, size_t words);
/* Exchanges @a and @b if @swap. */
void ncr_num_swap(ulong *a, ulong *b, bool swap, size_t words);

bool ncr_num_is(const ulong *a, ulong value, size_t words);
bool ncr_num_equal(const ulong *a, const ulong *b, size_t words);
bool ncr_num_less(const ulong *a, const ulong *b, size_t words);
/* Tells whether 0 < a < bound. */
bool ncr_num_in_range(const ulong *a, const ulong *bound, size_t words);
/* The time shows the answer. */
size_t ncr_num_bits(const ulong *a, size_t words);

/* These return the carry or the borrow. */
bool ncr_num_add(ulong *r, const ulong *a, const ulong *b, size_t words);
bool ncr_num_sub(ulong *r, const ulong *a, const ulong *b, size_t words);
/* Subtracts @b from @r if @subtract. */
void ncr_num_sub_if(ulong *r, const ulong *b, bool subtract, size_t words);
/* Sets @r to r * factor + term, and returns the word that overflows. */
ulong ncr_num_scale(ulong *r, ulong factor, ulong term, size_t words);
/* Shifts right by 1 to 63 bits. */
void ncr_num_shift(ulong *r, unsigned int bits, size_t words);
/* Divides @a by @m in place, slowly. The remainder is as wide as @m, and shares nothing. */
void ncr_num_divide(ulong *a, size_t a_words, ulong *rest, const ulong *m, size_t words);

/* Reduces r < 2 * m modulo m. */
void ncr_num_trim(ulong *r, const ulong *m, size_t words);
/* The arguments are below m. */
void ncr_num_add_mod(ulong *r, const ulong *a, const ulong *b, const ulong *m, size_t words);
void ncr_num_sub_mod(ulong *r, const ulong *a, const ulong *b, const ulong *m, size_t words);

/* Draws uniformly from 0 < r < bound, where bound > 1. Not for use in a section. */
void ncr_num_random(ulong *r, const ulong *bound, size_t words);

#endif /* _NCR_NUMBER_H */
