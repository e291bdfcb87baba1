// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bitops.h>
#include <linux/compiler.h>
#include <linux/math.h>
#include <linux/minmax.h>
#include <linux/random.h>
#include <linux/unaligned.h>

#include "number.h"

/* All ones or all zeros, hidden so that the compiler cannot make a branch of it. */
static ulong mask_of(bool condition)
{
	ulong mask = -(ulong)condition;

	OPTIMIZER_HIDE_VAR(mask);
	return mask;
}

void ncr_num_load(ulong *r, size_t words, const u8 *bytes, size_t size)
{
	size_t i;

	for (i = 0; size >= 8; i++, size -= 8)
		r[i] = get_unaligned_be64(bytes + size - 8);
	for (size_t j = i; j < words; j++)
		r[j] = 0;
	while (size--)
		r[i] = r[i] << 8 | *bytes++;
}

void ncr_num_store(u8 *bytes, size_t size, const ulong *a)
{
	for (; size >= 8; size -= 8)
		put_unaligned_be64(*a++, bytes + size - 8);
	while (size--)
		*bytes++ = *a >> (8 * size);
}

void ncr_num_load_digest(ulong *r, size_t bits, const u8 *digest, size_t size)
{
	size_t words = DIV_ROUND_UP(bits, 64);

	size = min(size, DIV_ROUND_UP(bits, 8));
	ncr_num_load(r, words, digest, size);
	if (8 * size > bits)
		ncr_num_shift(r, 8 * size - bits, words);
}

void ncr_num_copy(ulong *r, const ulong *a, size_t words)
{
	for (size_t i = 0; i < words; i++)
		r[i] = a[i];
}

void ncr_num_set(ulong *r, ulong value, size_t words)
{
	r[0] = value;
	for (size_t i = 1; i < words; i++)
		r[i] = 0;
}

void ncr_num_swap(ulong *a, ulong *b, bool swap, size_t words)
{
	ulong mask = mask_of(swap);

	for (size_t i = 0; i < words; i++) {
		ulong difference = (a[i] ^ b[i]) & mask;

		a[i] ^= difference;
		b[i] ^= difference;
	}
}

bool ncr_num_is(const ulong *a, ulong value, size_t words)
{
	ulong difference = a[0] ^ value;

	for (size_t i = 1; i < words; i++)
		difference |= a[i];
	return !difference;
}

bool ncr_num_equal(const ulong *a, const ulong *b, size_t words)
{
	ulong difference = 0;

	for (size_t i = 0; i < words; i++)
		difference |= a[i] ^ b[i];
	return !difference;
}

/* One column of an addition or a subtraction. @carry and @borrow are 0 or 1. */
static ulong add_word(ulong a, ulong b, ulong *carry)
{
	ulong partial = a + b, sum = partial + *carry;

	*carry = (partial < a) | (sum < partial);
	return sum;
}

static ulong sub_word(ulong a, ulong b, ulong *borrow)
{
	ulong partial = a - b, difference = partial - *borrow;

	*borrow = (a < b) | (partial < *borrow);
	return difference;
}

bool ncr_num_less(const ulong *a, const ulong *b, size_t words)
{
	ulong borrow = 0;

	for (size_t i = 0; i < words; i++)
		sub_word(a[i], b[i], &borrow);
	return borrow;
}

bool ncr_num_in_range(const ulong *a, const ulong *bound, size_t words)
{
	return !ncr_num_is(a, 0, words) && ncr_num_less(a, bound, words);
}

size_t ncr_num_bits(const ulong *a, size_t words)
{
	while (words > 1 && !a[words - 1])
		words--;
	return 64 * (words - 1) + fls64(a[words - 1]);
}

static bool add_masked(ulong *r, const ulong *a, const ulong *b, ulong mask, size_t words)
{
	ulong carry = 0;

	for (size_t i = 0; i < words; i++)
		r[i] = add_word(a[i], b[i] & mask, &carry);
	return carry;
}

static bool sub_masked(ulong *r, const ulong *a, const ulong *b, ulong mask, size_t words)
{
	ulong borrow = 0;

	for (size_t i = 0; i < words; i++)
		r[i] = sub_word(a[i], b[i] & mask, &borrow);
	return borrow;
}

bool ncr_num_add(ulong *r, const ulong *a, const ulong *b, size_t words)
{
	return add_masked(r, a, b, ~0UL, words);
}

bool ncr_num_sub(ulong *r, const ulong *a, const ulong *b, size_t words)
{
	return sub_masked(r, a, b, ~0UL, words);
}

void ncr_num_sub_if(ulong *r, const ulong *b, bool subtract, size_t words)
{
	sub_masked(r, r, b, mask_of(subtract), words);
}

ulong ncr_num_scale(ulong *r, ulong factor, ulong term, size_t words)
{
	for (size_t i = 0; i < words; i++) {
		u128 product = (u128)r[i] * factor + term;

		r[i] = product;
		term = product >> 64;
	}
	return term;
}

void ncr_num_shift(ulong *r, unsigned int bits, size_t words)
{
	for (size_t i = 0; i + 1 < words; i++)
		r[i] = r[i] >> bits | r[i + 1] << (64 - bits);
	r[words - 1] >>= bits;
}

/* Reduces r < 2 * m, whose top bit is @carry, and tells whether that changed it. */
static bool trim_number(ulong *r, bool carry, const ulong *m, size_t words)
{
	bool too_large = !ncr_num_less(r, m, words);

	too_large |= carry;
	ncr_num_sub_if(r, m, too_large, words);
	return too_large;
}

/* Bit by bit: the processor's division takes a time that depends on its operands. */
void ncr_num_divide(ulong *a, size_t a_words, ulong *rest, const ulong *m, size_t words)
{
	ncr_num_set(rest, 0, words);
	while (a_words--) {
		ulong word = a[a_words];

		for (int i = 0; i < 64; i++) {
			bool carry = ncr_num_scale(rest, 2, word >> 63, words);

			word = word << 1 | trim_number(rest, carry, m, words);
		}
		a[a_words] = word;
	}
}

void ncr_num_trim(ulong *r, const ulong *m, size_t words)
{
	trim_number(r, false, m, words);
}

void ncr_num_add_mod(ulong *r, const ulong *a, const ulong *b, const ulong *m, size_t words)
{
	trim_number(r, ncr_num_add(r, a, b, words), m, words);
}

void ncr_num_sub_mod(ulong *r, const ulong *a, const ulong *b, const ulong *m, size_t words)
{
	add_masked(r, r, m, mask_of(ncr_num_sub(r, a, b, words)), words);
}

void ncr_num_random(ulong *r, const ulong *bound, size_t words)
{
	size_t bits = ncr_num_bits(bound, words), used = DIV_ROUND_UP(bits, 64);

	ncr_num_set(r, 0, words);
	do {
		get_random_bytes(r, used * sizeof(*r));
		r[used - 1] >>= 64 * used - bits;
	} while (!ncr_num_in_range(r, bound, used));
}
