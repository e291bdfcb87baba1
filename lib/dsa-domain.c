// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * DSA domain parameters of the sizes in FIPS 186-4. All of it is public.
 * libtomcrypt's generator is not used, because it works through global tables
 * that belong to whichever program loaded us.
 */
#include <stdlib.h>

#include "error.h"
#include "key.h"
#include "number.h"
#include "params.h"
#include "secret.h"

#define DEFAULT_BITS	2048
#define SIEVE_LIMIT	(1 << 17)
#define SIEVE_WINDOW	4096
/* Miller-Rabin rounds with random bases, after a Baillie-PSW test. */
#define ROUNDS		3

static const struct size {
	uint32_t p_bits;
	uint32_t q_bits;
} sizes[] = { { 1024, 160 }, { 2048, 256 }, { 3072, 256 } };

struct sieve {
	bool composite[SIEVE_LIMIT];
	bool ruled_out[SIEVE_WINDOW];
};

static mp_err random_number(mp_int *number, uint32_t bits)
{
	uint8_t bytes[NCR_MAX_VALUE];

	if (secret_random(bytes, bits / 8))
		return MP_ERR;
	bytes[0] |= 0x80;
	return mp_from_ubin(number, bytes, bits / 8);
}

/* Rules out each i for which @start + i * @step is a multiple of @prime. */
static mp_err rule_out(struct sieve *sieve, const mp_int *start, const mp_int *step, mp_digit prime)
{
	mp_digit rest = 0, stride = 0;
	mp_err err = mp_mod_d(start, prime, &rest) ?: mp_mod_d(step, prime, &stride);
	mp_digit i;

	for (i = 0; rest && i < SIEVE_WINDOW; i++) {
		rest += stride;
		if (rest >= prime)
			rest -= prime;
	}
	for (; i < SIEVE_WINDOW; i += prime)
		sieve->ruled_out[i] = true;
	return err;
}

static mp_err dsa_domain_sift(struct sieve *sieve, const mp_int *start, const mp_int *step,
			      size_t limit)
{
	mp_err err = MP_OKAY;

	memset(sieve, 0, sizeof(*sieve));
	for (size_t prime = 3; !err && prime < limit; prime += 2) {
		if (sieve->composite[prime])
			continue;
		for (size_t multiple = prime; multiple < limit; multiple += 2 * prime)
			sieve->composite[multiple] = true;
		err = rule_out(sieve, start, step, prime);
	}
	return err;
}

/* A random prime of @bits that is 1 modulo @step, which is even. */
static mp_err find_prime(mp_int *prime, uint32_t bits, const mp_int *step, mp_int *scratch)
{
	struct sieve *sieve = malloc(sizeof(*sieve));
	mp_err err = sieve ? MP_OKAY : MP_MEM;
	mp_bool found = MP_NO;

	while (!err && !found) {
		err = random_number(prime, bits) ?: mp_mod(prime, step, scratch) ?:
		      mp_sub(prime, scratch, prime) ?: mp_incr(prime) ?:
		      dsa_domain_sift(sieve, prime, step, bits < 1024 ? SIEVE_WINDOW : SIEVE_LIMIT);
		for (int i = 0; !err && !found && i < SIEVE_WINDOW; i++) {
			if (!sieve->ruled_out[i] && mp_count_bits(prime) == (int)bits)
				err = mp_prime_is_prime(prime, ROUNDS, &found);
			if (!err && !found)
				err = mp_add(prime, step, prime);
		}
	}
	free(sieve);
	return err;
}

/* h^((p - 1) / q), for the first h that does not give 1. */
static mp_err find_generator(mp_int *g, const mp_int *p, const mp_int *q, mp_int *cofactor)
{
	mp_err err = mp_div(p, q, cofactor, NULL);

	mp_set(g, 1);
	for (mp_digit h = 2; !err && mp_cmp_d(g, 1) == MP_EQ; h++) {
		mp_set(g, h);
		err = mp_exptmod(g, cofactor, p, g);
	}
	return err;
}

static int dsa_domain_generate(struct ncr_params *key, const struct size *size)
{
	mp_int p, q, g, step;
	mp_err err;

	if (mp_init_multi(&p, &q, &g, &step, NULL))
		return fail_memory();
	mp_set(&step, 2);
	err = find_prime(&q, size->q_bits, &step, &g) ?: mp_mul_2(&q, &step) ?:
	      find_prime(&p, size->p_bits, &step, &g) ?: find_generator(&g, &p, &q, &step) ?:
	      number_set(key, NCR_ATTR_DOMAIN_P, &p) ?: number_set(key, NCR_ATTR_DOMAIN_Q, &q) ?:
	      number_set(key, NCR_ATTR_DOMAIN_G, &g);
	mp_clear_multi(&p, &q, &g, &step, NULL);
	if (err == MP_MEM)
		return fail_memory();
	return err ? fail(EIO, "cannot get random numbers for DSA's parameters") : 0;
}

int dsa_generate_domain(struct ncr_params *key)
{
	uint32_t bits = DEFAULT_BITS;

	if (params_has(key, NCR_ATTR_BITS))
		bits = ncr_params_get_u32(key, NCR_ATTR_BITS);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		if (sizes[i].p_bits == bits)
			return dsa_domain_generate(key, &sizes[i]);
	}
	return fail(ENOPKG, "DSA keys have 1024, 2048 or 3072 bits, not %u", bits);
}
