// SPDX-License-Identifier: GPL-2.0-only
/* Making RSA keys, after FIPS 186-5 appendix A.1.3, and completing imported ones. */
#include <linux/err.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "prime.h"
#include "rsa.h"
#include "section.h"

/* @words is the width of a prime. */
struct work {
	size_t words;
	struct ncr_modulus p;
	ulong a[NCR_HALF_WORDS], b[NCR_HALF_WORDS], rest[NCR_HALF_WORDS];
	ulong x[NCR_MAX_WORDS + 1], lcm[NCR_MAX_WORDS];
	u8 trial[NCR_MAX_WORDS * sizeof(ulong)];
};

static void load_half(const struct work *w, ulong *r, const u8 *bytes)
{
	ncr_num_load(r, w->words, bytes, w->words * sizeof(*r));
}

/* Finds d mod (prime - 1). -EDOM unless that undoes e. */
static int reduce_exponent(const struct ncr_rsa_numbers *key, struct work *w, const u8 *prime,
			   u8 *exponent)
{
	load_half(w, w->a, prime);
	w->a[0] &= ~1UL;
	ncr_num_load(w->x, 2 * w->words, key->d, key->size);
	ncr_num_divide(w->x, 2 * w->words, w->rest, w->a, w->words);
	ncr_num_store(exponent, key->size / 2, w->rest);
	cond_resched();

	ncr_num_copy(w->x, w->rest, w->words);
	w->x[w->words] = ncr_num_scale(w->x, key->e, 0, w->words);
	ncr_num_divide(w->x, w->words + 1, w->rest, w->a, w->words);
	return ncr_num_is(w->rest, 1, w->words) ? 0 : -EDOM;
}

/* The blinding inverts a random number by Fermat's theorem, so this also tests both primes. */
static int try_key(const struct ncr_rsa_numbers *key, struct work *w)
{
	struct ncr_rsa *rsa = ncr_rsa_new(key);
	int err;

	if (IS_ERR(rsa))
		return PTR_ERR(rsa);
	memset(w->trial, 0x5a, key->size);
	err = ncr_rsa_private(rsa, w->trial, w->trial);
	ncr_rsa_free(rsa);
	return err == -EIO ? -EDOM : err;
}

static int complete_key(const struct ncr_rsa_numbers *key, struct work *w)
{
	int err = ncr_mod_init(&w->p, key->p, key->size / 2);

	if (err)
		return err;
	load_half(w, w->b, key->q);
	ncr_mod_product(&w->p, w->x, w->p.m, w->b);
	ncr_num_store(key->n, key->size, w->x);

	ncr_num_trim(w->b, w->p.m, w->words);
	err = ncr_mod_invert(&w->p, w->x, w->b);
	if (err)
		return err;
	ncr_num_store(key->qinv, key->size / 2, w->x);

	return reduce_exponent(key, w, key->p, key->dp) ?:
	       reduce_exponent(key, w, key->q, key->dq) ?: try_key(key, w);
}

/*
 * One step of the binary algorithm for the greatest common divisor, which ends
 * up in the odd number @b. Each step takes a bit off a * b, until @a is zero.
 */
static void gcd_step(ulong *a, ulong *b, size_t words, bool *odd, bool *swapped)
{
	*odd = a[0] & 1;
	*swapped = ncr_num_less(a, b, words);
	*swapped &= *odd;
	ncr_num_swap(a, b, *swapped, words);
	ncr_num_sub_if(a, b, *odd, words);
	ncr_num_shift(a, 1, words);
}

/* Finds -1 / x mod e, for an x of @words, which it destroys. -EDOM if there is none. */
static int minus_inverse(ulong *x, size_t words, ulong e, ulong *inverse)
{
	/* Throughout, a = -u * x and b = -v * x, modulo e. */
	ulong a, b = e, u = e - 1, v = 0;
	bool odd, swapped;

	ncr_num_divide(x, words, &a, &e, 1);
	for (int i = 0; i < 2 * 64; i++) {
		ulong term;

		gcd_step(&a, &b, 1, &odd, &swapped);
		ncr_num_swap(&u, &v, swapped, 1);
		term = v & -(ulong)odd;
		ncr_num_sub_mod(&u, &u, &term, &e, 1);
		u = u / 2 + ((e / 2 + 1) & -(u & 1));
	}
	*inverse = v;
	return b == 1 ? 0 : -EDOM;
}

/* Draws a prime such that e has an inverse mod (prime - 1). */
static int draw_prime(const struct ncr_rsa_numbers *key, struct work *w, u8 *prime)
{
	ulong inverse;
	int err;

	do {
		err = ncr_prime_generate(prime, key->size / 2);
		if (err)
			return err;
		load_half(w, w->x, prime);
		w->x[0]--;
	} while (minus_inverse(w->x, w->words, key->e, &inverse));
	return 0;
}

/* Tells whether |p - q| is at least 2^(bits - 96), where FIPS asks for over 2^(bits - 100). */
static bool far_apart(const struct ncr_rsa_numbers *key, struct work *w)
{
	load_half(w, w->a, key->p);
	load_half(w, w->b, key->q);
	ncr_num_swap(w->a, w->b, ncr_num_less(w->a, w->b, w->words), w->words);
	ncr_num_sub(w->a, w->a, w->b, w->words);
	return w->a[w->words - 1] | w->a[w->words - 2] >> 32;
}

/* Sets w->x to lcm(p - 1, q - 1). Both primes are 3 mod 4, so their halves are odd. */
static void find_lcm(const struct ncr_rsa_numbers *key, struct work *w)
{
	bool odd, swapped;

	load_half(w, w->a, key->p);
	load_half(w, w->b, key->q);
	ncr_num_shift(w->a, 1, w->words);
	ncr_num_shift(w->b, 1, w->words);
	ncr_mod_product(&w->p, w->x, w->a, w->b);
	ncr_num_scale(w->x, 2, 0, 2 * w->words);

	for (size_t i = 0; i < 2 * 64 * w->words; i++)
		gcd_step(w->a, w->b, w->words, &odd, &swapped);
	cond_resched();
	ncr_num_divide(w->x, 2 * w->words, w->rest, w->b, w->words);
}

/* d is (k * lcm + 1) / e, for the k that leaves no remainder. -EAGAIN if it is too small. */
static int find_d(const struct ncr_rsa_numbers *key, struct work *w)
{
	size_t words = 2 * w->words;
	ulong e = key->e, k;
	int err;

	err = ncr_mod_init(&w->p, key->p, key->size / 2);
	if (err)
		return err;
	find_lcm(key, w);
	ncr_num_copy(w->lcm, w->x, words);
	err = minus_inverse(w->lcm, words, e, &k);
	if (err)
		return err;

	w->x[words] = ncr_num_scale(w->x, k, 1, words);
	ncr_num_divide(w->x, words + 1, w->rest, &e, 1);
	ncr_num_store(key->d, key->size, w->x);
	return ncr_num_is(w->x + w->words, 0, w->words) ? -EAGAIN : 0;
}

static int rsa_generate(const struct ncr_rsa_numbers *key, struct work *w)
{
	int err;

	do {
		err = draw_prime(key, w, key->p) ?: draw_prime(key, w, key->q);
		if (!err)
			err = far_apart(key, w) ? find_d(key, w) : -EAGAIN;
	} while (err == -EAGAIN);
	return err ?: complete_key(key, w);
}

static noinline int with_work(const struct ncr_rsa_numbers *key,
			      int (*step)(const struct ncr_rsa_numbers *key, struct work *w))
{
	struct work *w;
	int err;

	if (!ncr_rsa_supported(key))
		return -EDOM;
	w = kmalloc(sizeof(*w), GFP_KERNEL);
	if (!w)
		return -ENOMEM;
	w->words = key->size / 2 / sizeof(ulong);
	err = step(key, w);
	kfree_sensitive(w);
	return err;
}

int ncr_rsa_generate(const struct ncr_rsa_numbers *key)
{
	return ncr_wipe_stack(with_work(key, rsa_generate));
}

int ncr_rsa_complete(const struct ncr_rsa_numbers *key)
{
	return ncr_wipe_stack(with_work(key, complete_key));
}
