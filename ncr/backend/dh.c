// SPDX-License-Identifier: GPL-2.0-only
/* Diffie-Hellman modulo a safe prime. */
#include <linux/errno.h>
#include <linux/slab.h>

#include "backend.h"
#include "modular.h"
#include "section.h"

struct work {
	struct ncr_modulus p;
	u64 minus_one[NCR_MAX_WORDS], exp[NCR_MAX_WORDS], x[NCR_MAX_WORDS];
	struct ncr_scratch scratch;
};

/* A safe prime has no small subgroup but that of 1 and -1. */
static bool has_large_order(const struct work *w)
{
	return ncr_num_in_range(w->x, w->minus_one, w->p.words) && !ncr_num_is(w->x, 1, w->p.words);
}

static noinline int dh_power(struct work *w, size_t size, const u8 *base, const u8 *exp,
			     size_t exp_size, u8 *out)
{
	size_t words = w->p.words;
	int err;

	bignum_copy(words, w->minus_one, words, w->p.m);
	w->minus_one[0]--;
	ncr_num_load(w->x, words, base, size);
	if (!has_large_order(w))
		return -EDOM;

	ncr_num_load(w->exp, words, exp, exp_size);
	err = ncr_mod_power(&w->scratch, &w->p, w->x, w->x, w->exp, 8 * exp_size);
	if (err)
		return err;
	if (!has_large_order(w))
		return -EDOM;
	ncr_num_store(out, size, w->x);
	return 0;
}

int ncr_dh_power(size_t size, const u8 *p, const u8 *base, const u8 *exp, size_t exp_size, u8 *out)
{
	struct work *w;
	int err;

	if (!exp_size || exp_size > size)
		return -EDOM;
	w = kmalloc(sizeof(*w), GFP_KERNEL);
	if (!w)
		return -ENOMEM;
	err = ncr_mod_init(&w->scratch, &w->p, p, size) ?:
	      dh_power(w, size, base, exp, exp_size, out);
	ncr_mod_free(&w->p);
	kfree_sensitive(w);
	return ncr_wipe_stack(err);
}
