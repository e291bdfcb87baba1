// SPDX-License-Identifier: GPL-2.0-only
#include <linux/errno.h>
#include <linux/math.h>
#include <linux/random.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "prime.h"

/* About where one more trial division costs as much as it saves. */
#define SMALL_PRIMES 3000

struct test {
	u64 minus_one[NCR_MAX_WORDS], odd_part[NCR_MAX_WORDS], x[NCR_MAX_WORDS];
	unsigned int twos;
};

struct search {
	u16 small[SMALL_PRIMES];
	u64 candidate[NCR_MAX_WORDS];
};

static int test_round(struct ncr_scratch *s, const struct ncr_modulus *mod, struct test *t)
{
	size_t words = mod->words;
	bool passed;
	int err;

	if (fatal_signal_pending(current))
		return -EINTR;
	ncr_num_random(t->x, t->minus_one, words);
	err = ncr_mod_power(s, mod, t->x, t->x, t->odd_part, bignum_bitsize(words, mod->m));
	if (err)
		return err;

	passed = ncr_num_is(t->x, 1, words);
	passed |= ncr_num_equal(t->x, t->minus_one, words);
	for (unsigned int i = 1; i < t->twos; i++) {
		ncr_mod_mul(s, mod, t->x, t->x, t->x);
		passed |= ncr_num_equal(t->x, t->minus_one, words);
		cond_resched();
	}
	return passed ? 0 : -EDOM;
}

int ncr_prime_test(struct ncr_scratch *s, const struct ncr_modulus *mod, unsigned int rounds)
{
	struct test *t = kmalloc(sizeof(*t), GFP_KERNEL);
	size_t words = mod->words;
	int err = 0;

	if (!t)
		return -ENOMEM;
	bignum_copy(words, t->minus_one, words, mod->m);
	t->minus_one[0]--;
	bignum_copy(words, t->odd_part, words, t->minus_one);
	for (t->twos = 0; !(t->odd_part[0] & 1); t->twos++)
		bignum_shr_small(words, t->odd_part, words, t->odd_part, 1);

	while (!err && rounds--)
		err = test_round(s, mod, t);
	kfree_sensitive(t);
	return err;
}

static void list_odd_primes(u16 *small)
{
	unsigned int found = 1;

	small[0] = 3;
	for (unsigned int n = 5; found < SMALL_PRIMES; n += 2) {
		unsigned int i = 0;

		while (small[i] * small[i] < n && n % small[i])
			i++;
		if (n % small[i])
			small[found++] = n;
	}
}

/*
 * Adds to each word the multiple of @small that clears it, as Montgomery's
 * reduction does, and so needs no division. What is left is at most @small.
 */
static bool is_divisible(const u64 *a, size_t words, u64 small)
{
	u64 minus_inverse = word_negmodinv(small), rest = 0;

	for (size_t i = 0; i < words; i++) {
		u64 multiple = (a[i] + rest) * minus_inverse;

		rest = ((u128)multiple * small + a[i] + rest) >> 64;
	}
	return rest == small;
}

static void set_number_bit(u64 *a, size_t bit)
{
	a[bit / 64] |= 1ULL << (bit % 64);
}

/* Candidates are independent, so leaving early tells nothing of the one that is kept. */
static int try_candidate(struct ncr_scratch *s, struct search *search, u8 *prime, size_t size,
			 size_t bits)
{
	size_t words = DIV_ROUND_UP(size, sizeof(u64));
	u64 *candidate = search->candidate;
	struct ncr_modulus mod;
	int err;

	get_random_bytes(prime, size);
	ncr_num_load(candidate, words, prime, size);
	bignum_shr_small(words, candidate, words, candidate, 8 * size - bits);
	set_number_bit(candidate, bits - 1);
	set_number_bit(candidate, bits - 2);
	candidate[0] |= 3;
	ncr_num_store(prime, size, candidate);

	for (int i = 0; i < SMALL_PRIMES; i++) {
		if (is_divisible(candidate, words, search->small[i]))
			return -EDOM;
	}
	/* FIPS 186-5 asks for 5 rounds from 1024 bits up, and FIPS 186-4 for 7 at 512. */
	err = ncr_mod_init(s, &mod, prime, size) ?: ncr_prime_test(s, &mod, bits < 1024 ? 7 : 5);
	ncr_mod_free(&mod);
	return err;
}

int ncr_prime_generate(struct ncr_scratch *s, u8 *prime, size_t size, size_t bits)
{
	struct search *search = kmalloc(sizeof(*search), GFP_KERNEL);
	int err;

	if (!search)
		return -ENOMEM;
	list_odd_primes(search->small);
	do {
		cond_resched();
		err = try_candidate(s, search, prime, size, bits);
	} while (err == -EDOM);
	kfree_sensitive(search);
	return err;
}
