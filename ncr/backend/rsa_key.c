// SPDX-License-Identifier: GPL-2.0-only
/* Making RSA keys, after FIPS 186-5 appendix A.1.3, and completing imported ones. */
#include <linux/err.h>
#include <linux/minmax.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "prime.h"
#include "rsa.h"
#include "section.h"

/* @words is the width of the primes, and @bits the length of a key that is being made. */
struct work {
	size_t words, bits;
	u64 a[NCR_MAX_WORDS], b[NCR_MAX_WORDS], rest[NCR_MAX_WORDS], x[2 * NCR_MAX_WORDS];
	u8 trial[NCR_MAX_WORDS * sizeof(u64)];
	struct ncr_scratch scratch;
};

/* Sets w->a to p and w->b to q. */
static void load_primes(const struct ncr_rsa_numbers *key, struct work *w)
{
	ncr_num_load(w->a, w->words, key->p, key->prime_size);
	ncr_num_load(w->b, w->words, key->q, key->prime_size);
}

/* Finds d mod (prime - 1), destroying @prime. -EDOM unless that undoes e. */
static int reduce_exponent(const struct ncr_rsa_numbers *key, struct work *w, u64 *prime,
			   u8 *exponent)
{
	prime[0] &= ~1ULL;
	ncr_num_load(w->x, 2 * w->words, key->d, key->size);
	ncr_num_divide(w->x, 2 * w->words, w->rest, prime, w->words);
	ncr_num_store(exponent, key->prime_size, w->rest);

	bignum_cmul(w->words + 1, w->x, key->e, w->words, w->rest);
	ncr_num_divide(w->x, w->words + 1, w->rest, prime, w->words);
	return ncr_num_is(w->rest, 1, w->words) ? 0 : -EDOM;
}

/* The blinding makes the number random, so this is also Fermat's test of both primes. */
static int try_key(const struct ncr_rsa_numbers *key, struct work *w)
{
	struct ncr_rsa *rsa = ncr_rsa_new(key);
	int err;

	if (IS_ERR(rsa))
		return PTR_ERR(rsa);
	w->trial[0] = 0;
	memset(w->trial + 1, 0x5a, key->size - 1);
	err = ncr_rsa_private(rsa, w->trial, w->trial);
	ncr_rsa_free(rsa);
	return err == -EIO ? -EDOM : err;
}

static int complete_key(const struct ncr_rsa_numbers *key, struct work *w)
{
	struct ncr_scratch *s = &w->scratch;

	load_primes(key, w);
	ncr_wide_product(s, w->a, w->b, w->words);
	if (bignum_bitsize(2 * w->words, s->wide) > 8 * key->size)
		return -EDOM;
	ncr_num_store(key->n, key->size, s->wide);

	bignum_modinv(w->words, w->x, w->b, w->a, s->wide);
	ncr_num_store(key->qinv, key->prime_size, w->x);

	return reduce_exponent(key, w, w->a, key->dp) ?:
	       reduce_exponent(key, w, w->b, key->dq) ?: try_key(key, w);
}

/* Draws a prime such that e has an inverse mod (prime - 1). */
static int draw_prime(const struct ncr_rsa_numbers *key, struct work *w, u8 *prime, size_t bits)
{
	u64 rest;
	int err;

	do {
		err = ncr_prime_generate(&w->scratch, prime, key->prime_size, bits);
		if (err)
			return err;
		ncr_num_load(w->x, w->words, prime, key->prime_size);
		w->x[0]--;
		rest = bignum_cmod(w->words, w->x, key->e);
	} while (!bignum_coprime(1, &rest, 1, &key->e, w->x));
	return 0;
}

/* Tells whether |p - q| is at least 2^(bits / 2 - 96), which is 16 times FIPS's bound. */
static bool far_apart(const struct ncr_rsa_numbers *key, struct work *w)
{
	load_primes(key, w);
	ncr_num_swap(w->a, w->b, bignum_lt(w->words, w->a, w->words, w->b), w->words);
	bignum_sub(w->words, w->a, w->words, w->a, w->words, w->b);
	return bignum_bitsize(w->words, w->a) > w->bits / 2 - 96;
}

/*
 * The binary algorithm for the greatest common divisor, which ends up in the odd number @b.
 * Each step takes a bit off a * b, until @a is zero.
 */
static void find_gcd(u64 *a, u64 *b, size_t words)
{
	for (size_t i = 0; i < 2 * 64 * words; i++) {
		u64 odd = a[0] & 1;

		ncr_num_swap(a, b, odd & bignum_lt(words, a, words, b), words);
		bignum_optsub(words, a, a, odd, b);
		bignum_shr_small(words, a, words, a, 1);
		cond_resched();
	}
}

/* Sets w->x to lcm(p - 1, q - 1). Both primes are 3 mod 4, so their halves are odd. */
static void find_lcm(const struct ncr_rsa_numbers *key, struct work *w)
{
	size_t words = w->words;

	load_primes(key, w);
	bignum_shr_small(words, w->a, words, w->a, 1);
	bignum_shr_small(words, w->b, words, w->b, 1);
	ncr_wide_product(&w->scratch, w->a, w->b, words);
	bignum_cmul(2 * words, w->x, 2, 2 * words, w->scratch.wide);

	find_gcd(w->a, w->b, words);
	ncr_num_divide(w->x, 2 * words, w->rest, w->b, words);
}

/* d is (k * lcm + 1) / e, for the k that leaves no remainder. Tells whether it is large enough. */
static bool find_d(const struct ncr_rsa_numbers *key, struct work *w)
{
	u64 *sum = w->scratch.wide, one = 1, rest, inverse;
	size_t words = 2 * w->words;

	find_lcm(key, w);
	rest = bignum_cmod(words, w->x, key->e);
	bignum_modinv(1, &inverse, &rest, &key->e, sum);

	bignum_cmul(words + 1, sum, key->e - inverse, words, w->x);
	bignum_add(words + 1, sum, words + 1, sum, 1, &one);
	bignum_cdiv(words, w->x, words + 1, sum, key->e);
	ncr_num_store(key->d, key->size, w->x);
	return bignum_bitsize(words, w->x) > w->bits / 2 + 1;
}

/* With the top two bits of each prime set, their lengths add up to the modulus's. */
static int rsa_generate(const struct ncr_rsa_numbers *key, struct work *w)
{
	size_t q_bits = w->bits / 2, p_bits = w->bits - q_bits;
	int err;

	if (key->size != DIV_ROUND_UP(w->bits, 8) || key->prime_size != DIV_ROUND_UP(p_bits, 8))
		return -EDOM;
	do {
		err = draw_prime(key, w, key->p, p_bits) ?: draw_prime(key, w, key->q, q_bits);
	} while (!err && !(far_apart(key, w) && find_d(key, w)));
	return err ?: complete_key(key, w);
}

static noinline int with_work(const struct ncr_rsa_numbers *key, unsigned int bits,
			      int (*step)(const struct ncr_rsa_numbers *key, struct work *w))
{
	struct work *w;
	int err;

	if (!ncr_rsa_supported(key))
		return -EDOM;
	w = kmalloc(sizeof(*w), GFP_KERNEL);
	if (!w)
		return -ENOMEM;
	w->words = ncr_mod_width(key->prime_size);
	w->bits = bits;
	err = step(key, w);
	kfree_sensitive(w);
	return err;
}

int ncr_rsa_generate(const struct ncr_rsa_numbers *key, unsigned int bits)
{
	return ncr_wipe_stack(with_work(key, bits, rsa_generate));
}

int ncr_rsa_complete(const struct ncr_rsa_numbers *key)
{
	return ncr_wipe_stack(with_work(key, 0, complete_key));
}

static noinline int product_bits(const u8 *p, size_t p_size, const u8 *q, size_t q_size)
{
	size_t words = DIV_ROUND_UP(max(p_size, q_size), sizeof(u64));
	struct work *w;
	int bits;

	if (words > NCR_MAX_WORDS)
		return -EDOM;
	w = kmalloc(sizeof(*w), GFP_KERNEL);
	if (!w)
		return -ENOMEM;
	ncr_num_load(w->a, words, p, p_size);
	ncr_num_load(w->b, words, q, q_size);
	bignum_mul(2 * words, w->x, words, w->a, words, w->b);
	bits = bignum_bitsize(2 * words, w->x);
	kfree_sensitive(w);
	return bits;
}

int ncr_rsa_modulus_bits(const u8 *p, size_t p_size, const u8 *q, size_t q_size)
{
	return ncr_wipe_stack(product_bits(p, p_size, q, q_size));
}
