// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * An RSA key's primes from n, e and d, as in NIST SP 800-56B, appendix C.2.
 *
 * libtommath's multiplication, division, gcd and square root leave their
 * temporaries on the heap. These versions use only its shifts, additions and
 * subtractions, which work in place on numbers that never have to grow.
 */
#include <string.h>

#include "error.h"
#include "key.h"
#include "number.h"

/* Room for a product of three components. */
#define DIGITS (4 * 8 * NCR_MAX_VALUE / MP_DIGIT_BIT)

enum { N, A, B, M, R, X, Y, NUMBERS };

/* Uses up @a and @b. */
static mp_err rsa_primes_multiply(mp_int *a, mp_int *b, mp_int *product)
{
	mp_err err = MP_OKAY;

	mp_zero(product);
	while (!err && !mp_iszero(a)) {
		if (mp_isodd(a))
			err = mp_add(product, b, product);
		err = err ?: mp_div_2(a, a) ?: mp_mul_2(b, b);
	}
	return err;
}

/* Leaves the remainder in @a, and @b as it was. */
static mp_err rsa_primes_divide(mp_int *a, mp_int *b, mp_int *quotient)
{
	int shift = mp_count_bits(a) - mp_count_bits(b);
	mp_err err = shift > 0 ? mp_mul_2d(b, shift, b) : MP_OKAY;

	mp_zero(quotient);
	for (; !err && shift >= 0; shift--) {
		err = mp_mul_2(quotient, quotient);
		if (!err && mp_cmp(a, b) != MP_LT)
			err = mp_sub(a, b, a) ?: mp_incr(quotient);
		if (!err && shift)
			err = mp_div_2(b, b);
	}
	return err;
}

/* Leaves the result in @b. Both are above zero. */
static mp_err common_divisor(mp_int *a, mp_int *b)
{
	int twos_a = mp_cnt_lsb(a), twos_b = mp_cnt_lsb(b);
	mp_err err = mp_div_2d(b, twos_b, b, NULL);

	while (!err && !mp_iszero(a)) {
		err = mp_div_2d(a, mp_cnt_lsb(a), a, NULL);
		if (mp_cmp(a, b) == MP_LT)
			mp_exch(a, b);
		err = err ?: mp_sub(a, b, a);
	}
	return err ?: mp_mul_2d(b, twos_a < twos_b ? twos_a : twos_b, b);
}

/* Leaves in @a what it exceeds the root's square by. */
static mp_err square_root(mp_int *a, mp_int *root, mp_int *trial)
{
	mp_err err = MP_OKAY;

	mp_zero(root);
	for (int bit = mp_count_bits(a) & ~1; !err && bit >= 0; bit -= 2) {
		err = mp_2expt(trial, bit) ?: mp_add(trial, root, trial) ?: mp_div_2(root, root);
		if (!err && mp_cmp(a, trial) != MP_LT)
			err = mp_sub(a, trial, a) ?: mp_2expt(trial, bit) ?:
			      mp_add(root, trial, root);
	}
	return err;
}

static mp_err rsa_primes_require(bool condition)
{
	return condition ? MP_OKAY : MP_VAL;
}

/* A = (de - 1) gcd(n - 1, de - 1), which is a small multiple of (p - 1)(q - 1). */
static mp_err find_multiple(const struct ncr_params *key, mp_int *v)
{
	return number_get(key, NCR_ATTR_RSA_N, &v[N]) ?:
	       number_get(key, NCR_ATTR_RSA_E, &v[X]) ?:
	       number_get(key, NCR_ATTR_RSA_D, &v[Y]) ?:
	       rsa_primes_multiply(&v[X], &v[Y], &v[R]) ?:
	       rsa_primes_require(mp_cmp_d(&v[R], 1) == MP_GT && mp_cmp_d(&v[N], 1) == MP_GT) ?:
	       mp_decr(&v[R]) ?: mp_copy(&v[R], &v[X]) ?: mp_sub_d(&v[N], 1, &v[Y]) ?:
	       common_divisor(&v[X], &v[Y]) ?: rsa_primes_multiply(&v[Y], &v[R], &v[A]);
}

/* With A = Mn + r, B = (n - r) / (M + 1) + 1, which is p + q. */
static mp_err find_sum(mp_int *v)
{
	return rsa_primes_divide(&v[A], &v[N], &v[M]) ?: mp_sub(&v[N], &v[A], &v[A]) ?:
	       mp_incr(&v[M]) ?:
	       rsa_primes_divide(&v[A], &v[M], &v[B]) ?: mp_incr(&v[B]);
}

/* The primes are the roots of x^2 - Bx + n. */
static mp_err find_roots(struct ncr_params *key, mp_int *v)
{
	return mp_copy(&v[B], &v[X]) ?: mp_copy(&v[B], &v[Y]) ?:
	       rsa_primes_multiply(&v[X], &v[Y], &v[A]) ?:
	       mp_mul_2d(&v[N], 2, &v[N]) ?: mp_sub(&v[A], &v[N], &v[A]) ?:
	       rsa_primes_require(!mp_isneg(&v[A])) ?: square_root(&v[A], &v[R], &v[X]) ?:
	       rsa_primes_require(mp_iszero(&v[A])) ?:
	       mp_add(&v[B], &v[R], &v[X]) ?: mp_div_2(&v[X], &v[X]) ?:
	       mp_sub(&v[B], &v[X], &v[Y]) ?:
	       number_set(key, NCR_ATTR_RSA_P, &v[X]) ?: number_set(key, NCR_ATTR_RSA_Q, &v[Y]);
}

int rsa_recover_primes(struct ncr_params *key)
{
	mp_int v[NUMBERS] = { };
	mp_err err = MP_OKAY;

	for (int i = 0; i < NUMBERS; i++)
		err = err ?: mp_init_size(&v[i], DIGITS);
	err = err ?: find_multiple(key, v) ?: find_sum(v) ?: find_roots(key, v);
	for (int i = 0; i < NUMBERS && v[i].dp; i++) {
		explicit_bzero(v[i].dp, v[i].alloc * sizeof(mp_digit));
		mp_clear(&v[i]);
	}

	if (err == MP_MEM)
		return fail_memory();
	if (err == MP_BUF)
		return fail(E2BIG, "a component of the RSA key is too large");
	return err ? fail(EDOM, "the RSA key is inconsistent: d does not belong to n and e") : 0;
}
