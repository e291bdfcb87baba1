// SPDX-License-Identifier: GPL-2.0-only
#include <linux/errno.h>
#include <linux/math.h>
#include <linux/random.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "prime.h"

/* FIPS 186-5, table B.1, asks for 5 on random numbers of 1024 bits, and 4 on longer ones. */
#define GENERATION_ROUNDS 5

/* About where one more trial division costs as much as it saves. */
#define SMALL_PRIMES 3000

struct test {
	ulong minus_one[NCR_MAX_WORDS], odd_part[NCR_MAX_WORDS], x[NCR_RESULT_WORDS];
	unsigned int twos;
};

struct search {
	u16 small[SMALL_PRIMES];
	ulong candidate[NCR_HALF_WORDS];
	struct ncr_modulus mod;
};

static int test_round(const struct ncr_modulus *mod, struct test *t)
{
	size_t words = mod->words;
	bool passed;
	int err;

	if (fatal_signal_pending(current))
		return -EINTR;
	ncr_num_random(t->x, t->minus_one, words);
	err = ncr_mod_power(mod, t->x, t->x, t->odd_part,
			    DIV_ROUND_UP(ncr_num_bits(mod->m, words), 64));
	if (err)
		return err;

	passed = ncr_num_is(t->x, 1, words);
	passed |= ncr_num_equal(t->x, t->minus_one, words);
	for (unsigned int i = 1; i < t->twos; i++) {
		ncr_mod_mul(mod, t->x, t->x, t->x);
		passed |= ncr_num_equal(t->x, t->minus_one, words);
		cond_resched();
	}
	return passed ? 0 : -EDOM;
}

int ncr_prime_test(const struct ncr_modulus *mod, unsigned int rounds)
{
	struct test *t = kmalloc(sizeof(*t), GFP_KERNEL);
	int err = 0;

	if (!t)
		return -ENOMEM;
	ncr_num_copy(t->minus_one, mod->m, mod->words);
	t->minus_one[0]--;
	ncr_num_copy(t->odd_part, t->minus_one, mod->words);
	for (t->twos = 0; !(t->odd_part[0] & 1); t->twos++)
		ncr_num_shift(t->odd_part, 1, mod->words);

	while (!err && rounds--)
		err = test_round(mod, t);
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
static bool is_divisible(const ulong *a, size_t words, ulong small)
{
	ulong minus_inverse = -ncr_mod_word_inverse(small), rest = 0;

	for (size_t i = 0; i < words; i++) {
		ulong multiple = (a[i] + rest) * minus_inverse;

		rest = ((u128)multiple * small + a[i] + rest) >> 64;
	}
	return rest == small;
}

/* Candidates are independent, so leaving early tells nothing of the one that is kept. */
static int try_candidate(struct search *s, u8 *prime, size_t size)
{
	size_t words = size / sizeof(ulong);

	get_random_bytes(prime, size);
	prime[0] |= 0xc0;
	prime[size - 1] |= 3;
	ncr_num_load(s->candidate, words, prime, size);

	for (int i = 0; i < SMALL_PRIMES; i++) {
		if (is_divisible(s->candidate, words, s->small[i]))
			return -EDOM;
	}
	return ncr_mod_init(&s->mod, prime, size) ?: ncr_prime_test(&s->mod, GENERATION_ROUNDS);
}

int ncr_prime_generate(u8 *prime, size_t size)
{
	struct search *s = kmalloc(sizeof(*s), GFP_KERNEL);
	int err;

	if (!s)
		return -ENOMEM;
	list_odd_primes(s->small);
	do {
		cond_resched();
		err = try_candidate(s, prime, size);
	} while (err == -EDOM);
	kfree_sensitive(s);
	return err;
}
