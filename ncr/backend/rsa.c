// SPDX-License-Identifier: GPL-2.0-only
/* RSA's public and private operations. */
#include <linux/atomic.h>
#include <linux/cpumask.h>
#include <linux/err.h>
#include <linux/overflow.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "modular.h"
#include "rsa.h"
#include "section.h"

/* A new pair costs a tenth of a private operation. */
#define BLINDING_USES 128

/* r^e and 1 / r for a random r, in Montgomery form. Both are squared after each use. */
struct blinding {
	unsigned int uses_left;
	u64 pair[];
};

/**
 * struct ncr_rsa - an RSA key, immutable but for the slots of @blindings
 * @size: bytes in the modulus
 * @prime_size: bytes in the larger prime. Both are worked on at that width.
 * @e: the public exponent
 * @n: the modulus
 * @p: the first prime. It and all below are absent from a public key.
 * @q: the second prime
 * @blindings: a slot for each CPU, empty at first. Whoever takes a pair out with
 *	xchg() owns it, so that no two operations use the same one.
 * @crt: the numbers of enum crt_number, each as wide as @p
 */
struct ncr_rsa {
	size_t size, prime_size;
	u64 e;
	struct ncr_modulus n, p, q;
	struct blinding **blindings;
	u64 crt[];
};

enum crt_number { DP, DQ, QINV, CRT_NUMBERS };

struct work {
	u64 in[NCR_MAX_WORDS], x[NCR_MAX_WORDS], mod_p[NCR_MAX_WORDS], mod_q[NCR_MAX_WORDS];
	struct ncr_scratch scratch;
};

static const u64 *crt_number(const struct ncr_rsa *rsa, enum crt_number which)
{
	return rsa->crt + which * rsa->p.words;
}

static int load_secrets(struct ncr_scratch *s, struct ncr_rsa *rsa,
			const struct ncr_rsa_numbers *key)
{
	const u8 *numbers[] = { [DP] = key->dp, [DQ] = key->dq, [QINV] = key->qinv };
	size_t size = key->prime_size;
	int err = ncr_mod_init(s, &rsa->p, key->p, size) ?: ncr_mod_init(s, &rsa->q, key->q, size);

	if (err)
		return err;
	rsa->prime_size = size;
	for (int i = 0; i < CRT_NUMBERS; i++)
		ncr_num_load(rsa->crt + i * rsa->p.words, rsa->p.words, numbers[i], size);
	rsa->blindings = kcalloc(nr_cpu_ids, sizeof(*rsa->blindings), GFP_KERNEL_ACCOUNT);
	return rsa->blindings ? 0 : -ENOMEM;
}

static noinline int load_key(struct ncr_rsa *rsa, const struct ncr_rsa_numbers *key)
{
	struct ncr_scratch *s = kmalloc(sizeof(*s), GFP_KERNEL);
	int err;

	if (!s)
		return -ENOMEM;
	rsa->size = key->size;
	rsa->e = key->e;
	err = ncr_mod_init(s, &rsa->n, key->n, key->size);
	if (!err && key->d)
		err = load_secrets(s, rsa, key);
	kfree_sensitive(s);
	return err;
}

struct ncr_rsa *ncr_rsa_new(const struct ncr_rsa_numbers *key)
{
	size_t crt_words = key->d ? CRT_NUMBERS * ncr_mod_width(key->prime_size) : 0;
	struct ncr_rsa *rsa;
	int err;

	if (!ncr_rsa_supported(key) || !key->n[0])
		return ERR_PTR(-EDOM);
	rsa = kzalloc(struct_size(rsa, crt, crt_words), GFP_KERNEL_ACCOUNT);
	err = rsa ? ncr_wipe_stack(load_key(rsa, key)) : -ENOMEM;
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
	ncr_mod_free(&rsa->n);
	ncr_mod_free(&rsa->p);
	ncr_mod_free(&rsa->q);
	kfree_sensitive(rsa);
}

/* Garner's formula: sets w->x to the number with the residues w->mod_p and w->mod_q. */
static void crt_recombine(const struct ncr_rsa *rsa, struct work *w)
{
	const struct ncr_modulus *p = &rsa->p;
	struct ncr_scratch *s = &w->scratch;

	/* q may be the larger prime. */
	ncr_mod_reduce(s, p, w->x, w->mod_q, p->words);
	bignum_modsub(p->words, w->x, w->mod_p, w->x, p->m);
	ncr_mod_mul(s, p, w->x, w->x, crt_number(rsa, QINV));
	ncr_wide_product(s, w->x, rsa->q.m, p->words);
	bignum_add(rsa->n.words, w->x, 2 * p->words, s->wide, p->words, w->mod_q);
}

/* Raises w->x to one of the two exponents, modulo its prime. */
static int crt_power(const struct ncr_rsa *rsa, struct work *w, u64 *r,
		     const struct ncr_modulus *prime, enum crt_number exp)
{
	ncr_mod_reduce(&w->scratch, prime, r, w->x, rsa->n.words);
	return ncr_mod_power(&w->scratch, prime, r, r, crt_number(rsa, exp), 8 * rsa->prime_size);
}

static void renew_blinding(const struct ncr_rsa *rsa, struct work *w, struct blinding *blinding)
{
	u64 *blind = blinding->pair, *unblind = blind + rsa->n.words;
	const struct ncr_modulus *n = &rsa->n;
	struct ncr_scratch *s = &w->scratch;

	ncr_num_random(w->x, n->m, n->words);
	ncr_mod_power_public(s, n, blind, w->x, rsa->e);
	ncr_mod_mont_mul(s, n, blind, blind, n->rr);
	ncr_mod_invert(s, n, unblind, w->x);
	ncr_mod_mont_mul(s, n, unblind, unblind, n->rr);
	blinding->uses_left = BLINDING_USES;
}

/* Raises w->in to d, into w->x. */
static int blinded_power(const struct ncr_rsa *rsa, struct work *w, struct blinding *blinding)
{
	u64 *blind = blinding->pair, *unblind = blind + rsa->n.words;
	struct ncr_scratch *s = &w->scratch;
	int err;

	ncr_mod_mont_mul(s, &rsa->n, w->x, w->in, blind);
	err = crt_power(rsa, w, w->mod_p, &rsa->p, DP) ?: crt_power(rsa, w, w->mod_q, &rsa->q, DQ);
	if (err)
		return err;
	crt_recombine(rsa, w);
	ncr_mod_mont_mul(s, &rsa->n, w->x, w->x, unblind);

	ncr_mod_mont_mul(s, &rsa->n, blind, blind, blind);
	ncr_mod_mont_mul(s, &rsa->n, unblind, unblind, unblind);
	blinding->uses_left--;
	return 0;
}

/* A result that is wrong modulo one prime would give that prime away. */
static int check_result(const struct ncr_rsa *rsa, struct work *w)
{
	ncr_mod_power_public(&w->scratch, &rsa->n, w->mod_p, w->x, rsa->e);
	return ncr_num_equal(w->mod_p, w->in, rsa->n.words) ? 0 : -EIO;
}

static int private_power(const struct ncr_rsa *rsa, struct work *w)
{
	struct blinding **slot = &rsa->blindings[raw_smp_processor_id()];
	struct blinding *blinding = xchg(slot, NULL);
	int err;

	if (!blinding)
		blinding = kzalloc(struct_size(blinding, pair, 2 * rsa->n.words),
				   GFP_KERNEL_ACCOUNT);
	if (!blinding)
		return -ENOMEM;

	if (!blinding->uses_left)
		renew_blinding(rsa, w, blinding);
	err = blinded_power(rsa, w, blinding) ?: check_result(rsa, w);

	/* Another task on this CPU may have filled the slot meanwhile. */
	kfree_sensitive(err ? blinding : xchg(slot, blinding));
	return err;
}

static int public_power(const struct ncr_rsa *rsa, struct work *w)
{
	ncr_mod_power_public(&w->scratch, &rsa->n, w->x, w->in, rsa->e);
	return 0;
}

static noinline int rsa_operate(const struct ncr_rsa *rsa, const u8 *in, u8 *out,
				int (*power)(const struct ncr_rsa *rsa, struct work *w))
{
	struct work *w = kmalloc(sizeof(*w), GFP_KERNEL);
	int err;

	if (!w)
		return -ENOMEM;
	ncr_num_load(w->in, rsa->n.words, in, rsa->size);
	err = ncr_num_less(w->in, rsa->n.m, rsa->n.words) ? power(rsa, w) : -EDOM;
	if (!err)
		ncr_num_store(out, rsa->size, w->x);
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
