/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Arithmetic modulo an odd number.
 *
 * The time depends on the width, and on arguments that are called public. Results are fully
 * reduced, and may share memory with an argument. None of this may be called in a section.
 */
#ifndef _NCR_MODULAR_H
#define _NCR_MODULAR_H

#include <linux/math.h>

#include "product.h"

/**
 * struct ncr_modulus - a modulus, made ready for Montgomery's method
 * @words: the width. R is 2 to the power of 64 times this.
 * @m_inv: -1 / m mod 2^64
 * @m: the modulus, in memory that ncr_mod_free() wipes
 * @rr: R * R mod m, likewise
 */
struct ncr_modulus {
	size_t words;
	u64 m_inv;
	u64 *m, *rr;
};

/* One caller's working memory, which it wipes. It needs no initial value. */
struct ncr_scratch {
	u64 wide[3 * NCR_MAX_WORDS];
	u64 x[NCR_MAX_WORDS], y[NCR_MAX_WORDS];
	struct ncr_product_scratch product;
	size_t section_work;
};

/* The width of a modulus of @size bytes. */
static inline size_t ncr_mod_width(size_t size)
{
	return round_up(DIV_ROUND_UP(size, sizeof(u64)), NCR_MIN_TILE);
}

/* From @size big-endian bytes, which may begin with zeros. -EDOM if it is even or too wide. */
int ncr_mod_init(struct ncr_scratch *s, struct ncr_modulus *mod, const u8 *m, size_t size);
/* For a modulus that is zeroed, or has been through ncr_mod_init(). */
void ncr_mod_free(struct ncr_modulus *mod);

/* Reduces @a, which has at most twice the width. */
void ncr_mod_reduce(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r, const u64 *a,
		    size_t a_words);
/* Sets @r to a * b / R, or to a * b. At least one of the two must be reduced. */
void ncr_mod_mont_mul(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r, const u64 *a,
		      const u64 *b);
void ncr_mod_mul(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r, const u64 *a,
		 const u64 *b);
/* The result means nothing if @a has no inverse. */
void ncr_mod_invert(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r, const u64 *a);

/* Raises @a to the @bits bits of @exp, with zeros above them in their word. May give -ENOMEM. */
int ncr_mod_power(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r, const u64 *a,
		  const u64 *exp, size_t bits);
/* @a is reduced, and @exp is odd, above 1 and public. */
void ncr_mod_power_public(struct ncr_scratch *s, const struct ncr_modulus *mod, u64 *r,
			  const u64 *a, u64 exp);

/* Sets s->wide to the whole product of two numbers of a modulus's width. */
void ncr_wide_product(struct ncr_scratch *s, const u64 *a, const u64 *b, size_t words);

#endif /* _NCR_MODULAR_H */
