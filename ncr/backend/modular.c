// SPDX-License-Identifier: GPL-2.0-only
/*
 * s2n-bignum's own bignum_modexp() goes bit by bit on its generic routines, and takes five times
 * as long as the windows here.
 */
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/slab.h>

#include "modular.h"
#include "section.h"

#define WINDOW 5
#define POWERS BIT_ULL(WINDOW)

/* The products of words in one section: 256 multiplications of 1024 bits, or 4 of 8192. */
#define SECTION_WORK 65536

int ncr_mod_init(struct ncr_scratch *s, struct ncr_modulus *mod, const u8 *m, size_t size)
{
	size_t words = ncr_mod_width(size);

	*mod = (struct ncr_modulus){ .words = words };
	if (!size || words > NCR_MAX_WORDS || !(m[size - 1] & 1))
		return -EDOM;
	mod->m = kmalloc_array(2 * words, sizeof(u64), GFP_KERNEL_ACCOUNT);
	if (!mod->m)
		return -ENOMEM;
	mod->rr = mod->m + words;
	ncr_num_load(mod->m, words, m, size);
	mod->m_inv = word_negmodinv(mod->m[0]);
	bignum_montifier(words, mod->rr, mod->m, s->wide);
	return 0;
}

void ncr_mod_free(struct ncr_modulus *mod)
{
	kfree_sensitive(mod->m);
	mod->m = NULL;
}

static void begin_work(struct ncr_scratch *s)
{
	s->section_work = 0;
	ncr_section_begin();
}

/* In a section. Sets @r to s->wide / R mod m, but leaves it only below R. */
static void mont_reduce(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r)
{
	u64 carry = ncr_cpu_is_fast ? bignum_emontredc_8n(mod->words, s->wide, mod->m, mod->m_inv) :
				      bignum_emontredc(mod->words, s->wide, mod->m, mod->m_inv);

	bignum_optsub(mod->words, r, s->wide + mod->words, carry, mod->m);
}

/* In a section, which it may renew. The result is below R, or 2 * m if @a or @b is reduced. */
static void mont_mul(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r, const u64 *a,
		     const u64 *b)
{
	if (s->section_work >= SECTION_WORK) {
		ncr_section_yield();
		s->section_work = 0;
	}
	s->section_work += mod->words * mod->words;
	ncr_product(&s->product, s->wide, a, b, mod->words);
	mont_reduce(s, mod, r);
}

/* Ends the section with a last product, of which @b is reduced. */
static void end_work(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r, const u64 *a,
		     const u64 *b)
{
	mont_mul(s, mod, r, a, b);
	ncr_section_end();
	ncr_num_trim(r, mod->m, mod->words);
}

void ncr_wide_product(struct ncr_scratch *s, const u64 *a, const u64 *b, size_t words)
{
	ncr_section_begin();
	ncr_product(&s->product, s->wide, a, b, words);
	ncr_section_end();
}

void ncr_mod_mont_mul(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r, const u64 *a,
		      const u64 *b)
{
	begin_work(s);
	end_work(s, mod, r, a, b);
}

void ncr_mod_mul(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r, const u64 *a,
		 const u64 *b)
{
	begin_work(s);
	mont_mul(s, mod, r, a, b);
	end_work(s, mod, r, r, mod->rr);
}

void ncr_mod_reduce(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r, const u64 *a,
		    size_t a_words)
{
	bignum_copy(2 * mod->words, s->wide, a_words, a);
	begin_work(s);
	mont_reduce(s, mod, r);
	end_work(s, mod, r, r, mod->rr);
}

void ncr_mod_invert(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r, const u64 *a)
{
	cond_resched();
	bignum_modinv(mod->words, s->x, a, mod->m, s->wide);
	bignum_copy(mod->words, r, mod->words, s->x);
	cond_resched();
}

/* Lists the powers of @a from 0 up, in Montgomery form. */
static void fill_table(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *table,
		       const u64 *a)
{
	size_t words = mod->words;

	bignum_of_word(words, table, 1);
	mont_mul(s, mod, table, table, mod->rr);
	mont_mul(s, mod, table + words, a, mod->rr);
	for (size_t i = 2; i < POWERS; i++)
		mont_mul(s, mod, table + i * words, table + i / 2 * words,
			 table + (i - i / 2) * words);
}

/* Takes the power that a window of the exponent names, reading all of them. */
static void select_power(u64 *r, const u64 *table, size_t words, const u64 *exp, size_t bits,
			 size_t window)
{
	size_t word = window * WINDOW / 64, shift = window * WINDOW % 64;
	u64 index = exp[word] >> shift;

	if (shift + WINDOW > 64 && 64 * (word + 1) < bits)
		index |= exp[word + 1] << (64 - shift);
	index &= POWERS - 1;

	if (ncr_cpu_is_fast) {
		ncr_fast_select(r, table, words, index);
		return;
	}
	for (size_t i = 0; i < POWERS; i++)
		bignum_mux(index ^ i, words, r, r, table + i * words);
}

/* Fixed windows, from the top: the same multiplications whatever the exponent's value. */
int ncr_mod_power(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r, const u64 *a,
		  const u64 *exp, size_t bits)
{
	size_t words = mod->words, size = POWERS * words * sizeof(u64);
	size_t window = DIV_ROUND_UP(bits, WINDOW) - 1;
	u64 *table = kvmalloc(size, GFP_KERNEL);

	if (!table)
		return -ENOMEM;
	begin_work(s);
	fill_table(s, mod, table, a);
	select_power(s->x, table, words, exp, bits, window);
	while (window--) {
		select_power(s->y, table, words, exp, bits, window);
		for (int i = 0; i < WINDOW; i++)
			mont_mul(s, mod, s->x, s->x, s->x);
		mont_mul(s, mod, s->x, s->x, s->y);
	}
	bignum_of_word(words, s->y, 1);
	end_work(s, mod, r, s->x, s->y);
	kvfree_sensitive(table, size);
	return 0;
}

void ncr_mod_power_public(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r,
			  const u64 *a, u64 exp)
{
	const u64 *power = s->y;

	begin_work(s);
	mont_mul(s, mod, s->y, a, mod->rr);
	for (int bit = fls64(exp) - 2; bit >= 0; bit--) {
		mont_mul(s, mod, s->x, power, power);
		power = s->x;
		if (bit && (exp >> bit) & 1)
			mont_mul(s, mod, s->x, s->x, s->y);
	}
	/* The last factor is not in Montgomery form, so the product is not either. */
	end_work(s, mod, r, s->x, a);
}
