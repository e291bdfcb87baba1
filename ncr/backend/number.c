// SPDX-License-Identifier: GPL-2.0-only
#include <linux/compiler.h>
#include <linux/math.h>
#include <linux/minmax.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/unaligned.h>

#include "number.h"

void ncr_num_load(u64 *r, size_t words, const u8 *bytes, size_t size)
{
	size_t i;

	for (i = 0; size >= 8; i++, size -= 8)
		r[i] = get_unaligned_be64(bytes + size - 8);
	for (size_t j = i; j < words; j++)
		r[j] = 0;
	while (size--)
		r[i] = r[i] << 8 | *bytes++;
}

void ncr_num_store(u8 *bytes, size_t size, const u64 *a)
{
	for (; size >= 8; size -= 8)
		put_unaligned_be64(*a++, bytes + size - 8);
	while (size--)
		*bytes++ = *a >> (8 * size);
}

void ncr_num_load_digest(u64 *r, size_t bits, const u8 *digest, size_t size)
{
	size_t words = DIV_ROUND_UP(bits, 64);

	size = min(size, DIV_ROUND_UP(bits, 8));
	ncr_num_load(r, words, digest, size);
	if (8 * size > bits)
		bignum_shr_small(words, r, words, r, 8 * size - bits);
}

void ncr_num_swap(u64 *a, u64 *b, u64 swap, size_t words)
{
	u64 mask = -swap;

	/* The compiler must not make a branch of it. */
	OPTIMIZER_HIDE_VAR(mask);
	for (size_t i = 0; i < words; i++) {
		u64 difference = (a[i] ^ b[i]) & mask;

		a[i] ^= difference;
		b[i] ^= difference;
	}
}

/* Bit by bit: the processor's division takes a time that depends on its operands. */
void ncr_num_divide(u64 *a, size_t a_words, u64 *rest, const u64 *m, size_t words)
{
	bignum_of_word(words, rest, 0);
	while (a_words--) {
		u64 word = a[a_words];

		for (int i = 0; i < 64; i++) {
			u64 fits = bignum_add(words, rest, words, rest, words, rest);

			rest[0] |= word >> 63;
			fits |= bignum_lt(words, rest, words, m) ^ 1;
			bignum_optsub(words, rest, rest, fits, m);
			word = word << 1 | fits;
		}
		a[a_words] = word;
		cond_resched();
	}
}

void ncr_num_random(u64 *r, const u64 *bound, size_t words)
{
	size_t bits = bignum_bitsize(words, bound), used = DIV_ROUND_UP(bits, 64);

	bignum_of_word(words, r, 0);
	do {
		get_random_bytes(r, used * sizeof(*r));
		r[used - 1] >>= 64 * used - bits;
	} while (!ncr_num_in_range(r, bound, used));
}
