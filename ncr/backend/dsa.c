// SPDX-License-Identifier: GPL-2.0-only
/* DSA, after FIPS 186-4 section 4. */
#include <linux/errno.h>
#include <linux/slab.h>

#include "backend.h"
#include "prime.h"
#include "section.h"

#define MAX_Q_SIZE 32
#define Q_WORDS NCR_MIN_TILE

/*
 * A composite that was made to deceive passes a round one time in four at most.
 * Rounds on p are dear, and a composite p harms only a key that was chosen so.
 */
#define Q_ROUNDS 64
#define P_ROUNDS 8

/* A group that is sound gives r = 0 or s = 0 with a chance of 2^-159. */
#define SIGN_ATTEMPTS 8

struct work {
	const struct ncr_dsa_group *group;
	struct ncr_modulus p, q;
	u64 g[NCR_MAX_WORDS], a[NCR_MAX_WORDS], b[NCR_MAX_WORDS];
	u64 x[Q_WORDS], k[Q_WORDS], z[Q_WORDS];
	u64 r[Q_WORDS], s[Q_WORDS];
	struct ncr_scratch scratch;
};

/* Tells whether 1 < element < p. */
static bool load_element(const struct work *w, u64 *element, const u8 *bytes)
{
	ncr_num_load(element, w->p.words, bytes, w->group->size);
	return ncr_num_in_range(element, w->p.m, w->p.words) && !ncr_num_is(element, 1, w->p.words);
}

static bool load_scalar(const struct work *w, u64 *scalar, const u8 *bytes)
{
	ncr_num_load(scalar, w->q.words, bytes, w->group->q_size);
	return ncr_num_in_range(scalar, w->q.m, w->q.words);
}

static void load_digest(struct work *w, const u8 *digest, size_t len)
{
	ncr_num_load_digest(w->z, 8 * w->group->q_size, digest, len);
	ncr_num_trim(w->z, w->q.m, w->q.words);
}

static int dsa_power(struct work *w, u64 *r, const u64 *element, const u64 *scalar)
{
	return ncr_mod_power(&w->scratch, &w->p, r, element, scalar, 8 * w->group->q_size);
}

/* Sets @r to w->a mod q, destroying w->a. */
static void reduce_element(struct work *w, u64 *r)
{
	ncr_num_divide(w->a, w->p.words, r, w->q.m, w->q.words);
}

/* Whatever this returns, dsa_finish() must follow. */
static int dsa_start(struct work **work, const struct ncr_dsa_group *group)
{
	struct work *w = kzalloc(sizeof(*w), GFP_KERNEL);

	*work = w;
	if (!w)
		return -ENOMEM;
	w->group = group;
	if (group->q_size > MAX_Q_SIZE || group->size <= group->q_size ||
	    !(group->p[0] & group->q[0] & 0x80))
		return -EDOM;
	return ncr_mod_init(&w->scratch, &w->p, group->p, group->size) ?:
	       ncr_mod_init(&w->scratch, &w->q, group->q, group->q_size) ?:
	       load_element(w, w->g, group->g) ? 0 : -EDOM;
}

static __always_inline int dsa_finish(struct work *w, int err)
{
	if (w) {
		ncr_mod_free(&w->p);
		ncr_mod_free(&w->q);
	}
	kfree_sensitive(w);
	return ncr_wipe_stack(err);
}

static int check_order(struct work *w, const u8 *element)
{
	if (!load_element(w, w->a, element))
		return -EDOM;
	return dsa_power(w, w->a, w->a, w->q.m) ?: ncr_num_is(w->a, 1, w->p.words) ? 0 : -EDOM;
}

int ncr_dsa_check(const struct ncr_dsa_group *group, const u8 *y)
{
	struct work *w;
	int err = dsa_start(&w, group) ?: check_order(w, group->g);

	if (!err && y)
		err = check_order(w, y);
	err = err ?: ncr_prime_test(&w->scratch, &w->q, Q_ROUNDS) ?:
	      ncr_prime_test(&w->scratch, &w->p, P_ROUNDS);
	return dsa_finish(w, err);
}

static int find_public(struct work *w, const u8 *x, u8 *y)
{
	int err = load_scalar(w, w->x, x) ? dsa_power(w, w->a, w->g, w->x) : -EDOM;

	if (!err)
		ncr_num_store(y, w->group->size, w->a);
	return err;
}

int ncr_dsa_public(const struct ncr_dsa_group *group, const u8 *x, u8 *y)
{
	struct work *w;
	int err = dsa_start(&w, group) ?: find_public(w, x, y);

	return dsa_finish(w, err);
}

int ncr_dsa_generate(const struct ncr_dsa_group *group, u8 *x, u8 *y)
{
	struct work *w;
	int err = dsa_start(&w, group);

	if (!err) {
		ncr_num_random(w->x, w->q.m, w->q.words);
		ncr_num_store(x, group->q_size, w->x);
		err = find_public(w, x, y);
	}
	return dsa_finish(w, err);
}

/* r is g^k mod p mod q, and s is (z + x * r) / k. -EDOM if either is zero. */
static int sign_once(struct work *w)
{
	const struct ncr_modulus *q = &w->q;
	int err;

	ncr_num_random(w->k, q->m, q->words);
	err = dsa_power(w, w->a, w->g, w->k);
	if (err)
		return err;
	ncr_mod_invert(&w->scratch, q, w->k, w->k);
	reduce_element(w, w->r);
	ncr_mod_mul(&w->scratch, q, w->s, w->x, w->r);
	bignum_modadd(q->words, w->s, w->s, w->z, q->m);
	ncr_mod_mul(&w->scratch, q, w->s, w->s, w->k);
	return ncr_num_is(w->r, 0, q->words) || ncr_num_is(w->s, 0, q->words) ? -EDOM : 0;
}

static int dsa_sign(struct work *w, const u8 *x, const u8 *digest, size_t len, u8 *sig)
{
	size_t size = w->group->q_size;
	int err = -EDOM;

	if (!load_scalar(w, w->x, x))
		return -EDOM;
	load_digest(w, digest, len);
	for (int i = 0; i < SIGN_ATTEMPTS && err == -EDOM; i++)
		err = sign_once(w);
	if (err)
		return err;
	ncr_num_store(sig, size, w->r);
	ncr_num_store(sig + size, size, w->s);
	return 0;
}

int ncr_dsa_sign(const struct ncr_dsa_group *group, const u8 *x, const u8 *digest,
		 size_t digest_len, u8 *sig)
{
	struct work *w;
	int err = dsa_start(&w, group) ?: dsa_sign(w, x, digest, digest_len, sig);

	return dsa_finish(w, err);
}

/* Valid if r is g^(z / s) * y^(r / s) mod p mod q. */
static int dsa_verify(struct work *w, const u8 *y, const u8 *digest, size_t len, const u8 *sig)
{
	const struct ncr_modulus *q = &w->q;
	int err;

	if (!load_element(w, w->b, y) || !load_scalar(w, w->r, sig) ||
	    !load_scalar(w, w->s, sig + w->group->q_size))
		return -EKEYREJECTED;
	load_digest(w, digest, len);

	ncr_mod_invert(&w->scratch, q, w->s, w->s);
	ncr_mod_mul(&w->scratch, q, w->z, w->z, w->s);
	ncr_mod_mul(&w->scratch, q, w->s, w->r, w->s);
	err = dsa_power(w, w->a, w->g, w->z) ?: dsa_power(w, w->b, w->b, w->s);
	if (err)
		return err;
	ncr_mod_mul(&w->scratch, &w->p, w->a, w->a, w->b);
	reduce_element(w, w->x);
	return ncr_num_equal(w->x, w->r, q->words) ? 0 : -EKEYREJECTED;
}

int ncr_dsa_verify(const struct ncr_dsa_group *group, const u8 *y, const u8 *digest,
		   size_t digest_len, const u8 *sig)
{
	struct work *w;
	int err = dsa_start(&w, group) ?: dsa_verify(w, y, digest, digest_len, sig);

	return dsa_finish(w, err);
}
