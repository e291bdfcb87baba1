// SPDX-License-Identifier: GPL-2.0-only
/* RSA's public and private operations. */
#include <linux/atomic.h>
#include <linux/cpumask.h>
#include <linux/err.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "modular.h"
#include "rsa.h"
#include "section.h"

/* A new pair costs as much as a private operation. */
#define BLINDING_USES 128

/* r^e and 1 / r for a random r, in Montgomery form. Both are squared after each use. */
struct blinding {
	unsigned int uses_left;
	ulong pair[];
};

/**
 * struct ncr_rsa - an RSA key, immutable but for the slots of @blindings
 * @e: the public exponent
 * @n: the modulus
 * @p: the first prime. It and all below are zero in a public key.
 * @q: the second prime
 * @dp: d mod (p - 1)
 * @dq: d mod (q - 1)
 * @qinv: the inverse of q, mod p
 * @blindings: a slot for each CPU, empty at first. Whoever takes a pair out with
 *	xchg() owns it, so that no two operations use the same one.
 */
struct ncr_rsa {
	u64 e;
	struct ncr_modulus n, p, q;
	ulong dp[NCR_HALF_WORDS], dq[NCR_HALF_WORDS], qinv[NCR_HALF_WORDS];
	struct blinding **blindings;
};

struct work {
	ulong in[NCR_MAX_WORDS], x[NCR_RESULT_WORDS], y[NCR_RESULT_WORDS];
	ulong mod_p[NCR_MAX_WORDS], mod_q[NCR_MAX_WORDS];
};

static noinline int load_key(struct ncr_rsa *rsa, const struct ncr_rsa_numbers *key)
{
	size_t half = key->size / 2;
	int err;

	if (!ncr_rsa_supported(key))
		return -EDOM;
	rsa->e = key->e;
	err = ncr_mod_init(&rsa->n, key->n, key->size);
	if (err || !key->d)
		return err;

	err = ncr_mod_init(&rsa->p, key->p, half) ?: ncr_mod_init(&rsa->q, key->q, half);
	if (err)
		return err;
	ncr_num_load(rsa->dp, NCR_HALF_WORDS, key->dp, half);
	ncr_num_load(rsa->dq, NCR_HALF_WORDS, key->dq, half);
	ncr_num_load(rsa->qinv, NCR_HALF_WORDS, key->qinv, half);
	rsa->blindings = kcalloc(nr_cpu_ids, sizeof(*rsa->blindings), GFP_KERNEL_ACCOUNT);
	return rsa->blindings ? 0 : -ENOMEM;
}

struct ncr_rsa *ncr_rsa_new(const struct ncr_rsa_numbers *key)
{
	struct ncr_rsa *rsa = kzalloc(sizeof(*rsa), GFP_KERNEL_ACCOUNT);
	int err = rsa ? ncr_wipe_stack(load_key(rsa, key)) : -ENOMEM;

	if (err) {
		ncr_rsa_free(rsa);
		return ERR_PTR(err);
	}
	return rsa;
}

void ncr_rsa_free(struct ncr_rsa *rsa)
{
	if (!rsa)
		return;
	for (unsigned int cpu = 0; rsa->blindings && cpu < nr_cpu_ids; cpu++)
		kfree_sensitive(rsa->blindings[cpu]);
	kfree(rsa->blindings);
	kfree_sensitive(rsa);
}

/* Garner's formula: sets w->x to the number with the residues w->mod_p and w->mod_q. */
static void crt_recombine(const struct ncr_rsa *rsa, struct work *w)
{
	const struct ncr_modulus *p = &rsa->p;

	/* q may be the larger prime, but is below 2 * p. */
	ncr_num_copy(w->x, w->mod_q, p->words);
	ncr_num_trim(w->x, p->m, p->words);
	ncr_num_sub_mod(w->x, w->mod_p, w->x, p->m, p->words);
	ncr_mod_mul(p, w->x, w->x, rsa->qinv);
	ncr_mod_product(p, w->x, w->x, rsa->q.m);
	ncr_num_set(w->mod_q + p->words, 0, p->words);
	ncr_num_add(w->x, w->x, w->mod_q, rsa->n.words);
}

static void crt_split(const struct ncr_rsa *rsa, struct work *w)
{
	ncr_mod_reduce(&rsa->p, w->mod_p, w->x);
	ncr_mod_reduce(&rsa->q, w->mod_q, w->x);
}

/* Sets one half of a blinding pair to a * b / R. */
static void set_factor(const struct ncr_rsa *rsa, struct work *w, ulong *factor, const ulong *a,
		       const ulong *b)
{
	ncr_mod_mont_mul(&rsa->n, w->y, a, b);
	ncr_num_copy(factor, w->y, rsa->n.words);
}

static int renew_blinding(const struct ncr_rsa *rsa, struct work *w, struct blinding *blinding)
{
	const struct ncr_modulus *n = &rsa->n;
	int err;

	ncr_num_random(w->x, n->m, n->words);
	crt_split(rsa, w);
	err = ncr_mod_power_public(n, w->x, w->x, rsa->e) ?:
	      ncr_mod_invert(&rsa->p, w->mod_p, w->mod_p) ?:
	      ncr_mod_invert(&rsa->q, w->mod_q, w->mod_q);
	if (err)
		return err;
	set_factor(rsa, w, blinding->pair, w->x, n->rr);
	crt_recombine(rsa, w);
	set_factor(rsa, w, blinding->pair + n->words, w->x, n->rr);
	blinding->uses_left = BLINDING_USES;
	return 0;
}

/* Raises w->in to d, into w->x. */
static int blinded_power(const struct ncr_rsa *rsa, struct work *w, struct blinding *blinding)
{
	ulong *blind = blinding->pair, *unblind = blind + rsa->n.words;
	int err;

	ncr_mod_mont_mul(&rsa->n, w->x, w->in, blind);
	crt_split(rsa, w);
	err = ncr_mod_power(&rsa->p, w->mod_p, w->mod_p, rsa->dp, rsa->p.words) ?:
	      ncr_mod_power(&rsa->q, w->mod_q, w->mod_q, rsa->dq, rsa->q.words);
	if (err)
		return err;
	crt_recombine(rsa, w);
	ncr_mod_mont_mul(&rsa->n, w->x, w->x, unblind);

	set_factor(rsa, w, blind, blind, blind);
	set_factor(rsa, w, unblind, unblind, unblind);
	blinding->uses_left--;
	return 0;
}

/* A result that is wrong modulo one prime would give that prime away. */
static int check_result(const struct ncr_rsa *rsa, struct work *w)
{
	return ncr_mod_power_public(&rsa->n, w->y, w->x, rsa->e) ?:
	       ncr_num_equal(w->y, w->in, rsa->n.words) ? 0 : -EIO;
}

static int private_power(const struct ncr_rsa *rsa, struct work *w)
{
	struct blinding **slot = &rsa->blindings[raw_smp_processor_id()];
	struct blinding *blinding = xchg(slot, NULL);
	int err = 0;

	if (!blinding)
		blinding = kzalloc(struct_size(blinding, pair, 2 * rsa->n.words),
				   GFP_KERNEL_ACCOUNT);
	if (!blinding)
		return -ENOMEM;

	if (!blinding->uses_left)
		err = renew_blinding(rsa, w, blinding);
	err = err ?: blinded_power(rsa, w, blinding) ?: check_result(rsa, w);

	/* Another task on this CPU may have filled the slot meanwhile. */
	kfree_sensitive(err ? blinding : xchg(slot, blinding));
	return err;
}

static int public_power(const struct ncr_rsa *rsa, struct work *w)
{
	return ncr_mod_power_public(&rsa->n, w->x, w->in, rsa->e);
}

static noinline int rsa_operate(const struct ncr_rsa *rsa, const u8 *in, u8 *out,
				int (*power)(const struct ncr_rsa *rsa, struct work *w))
{
	struct work *w = kmalloc(sizeof(*w), GFP_KERNEL);
	size_t words = rsa->n.words, size = words * sizeof(ulong);
	int err;

	if (!w)
		return -ENOMEM;
	ncr_num_load(w->in, words, in, size);
	err = ncr_num_less(w->in, rsa->n.m, words) ? power(rsa, w) : -EDOM;
	if (!err)
		ncr_num_store(out, size, w->x);
	kfree_sensitive(w);
	return err;
}

int ncr_rsa_public(const struct ncr_rsa *rsa, const u8 *in, u8 *out)
{
	return ncr_wipe_stack(rsa_operate(rsa, in, out, public_power));
}

int ncr_rsa_private(struct ncr_rsa *rsa, const u8 *in, u8 *out)
{
	if (WARN_ON_ONCE(!rsa->blindings))
		return -EDOM;
	return ncr_wipe_stack(rsa_operate(rsa, in, out, private_power));
}
