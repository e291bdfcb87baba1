/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Arithmetic modulo an odd number of up to 4096 bits.
 *
 * The time depends on the width, the modulus's length and arguments that are
 * called public. Results are fully reduced, need room for twice the width, and
 * may share it with an argument. None of this may be called in a section.
 */
#ifndef _NCR_MODULAR_H
#define _NCR_MODULAR_H

#include "number.h"

/* Room for any result. */
#define NCR_RESULT_WORDS (2 * NCR_MAX_WORDS)

/**
 * struct ncr_modulus - a modulus, made ready for Montgomery's method
 * @ops: wolfCrypt's routines for this width
 * @words: the width. R is 2 to the power of 64 times this.
 * @m_inv: -1 / m mod 2^64
 * @m: the modulus
 * @rr: R * R mod m
 */
struct ncr_modulus {
	const struct ncr_wolf_width *ops;
	size_t words;
	ulong m_inv;
	ulong m[NCR_MAX_WORDS], rr[NCR_MAX_WORDS];
};

/* Checks what we assume of wolfCrypt and cannot see as we compile it. */
int ncr_mod_self_test(void);

/* Returns 1 / odd mod 2^64. */
ulong ncr_mod_word_inverse(ulong odd);

/*
 * Takes the modulus from @size big-endian bytes, with the smallest width that
 * holds them. -EDOM unless it is odd and its top bit is set.
 */
int ncr_mod_init(struct ncr_modulus *mod, const u8 *m, size_t size);

/* Sets @r to a * b, without reducing it. */
void ncr_mod_product(const struct ncr_modulus *mod, ulong *r, const ulong *a, const ulong *b);
/* Reduces @a, which has twice the width. */
void ncr_mod_reduce(const struct ncr_modulus *mod, ulong *r, const ulong *a);
/* Sets @r to a * b / R, or to a * b. At least one of the two must be reduced. */
void ncr_mod_mont_mul(const struct ncr_modulus *mod, ulong *r, const ulong *a, const ulong *b);
void ncr_mod_mul(const struct ncr_modulus *mod, ulong *r, const ulong *a, const ulong *b);

/* Powers of @a, which is reduced. They may fail with -ENOMEM. */

/* @r shares nothing with @exp. */
int ncr_mod_power(const struct ncr_modulus *mod, ulong *r, const ulong *a, const ulong *exp,
		  size_t exp_words);
/* @exp is odd, above 1 and public. */
int ncr_mod_power_public(const struct ncr_modulus *mod, ulong *r, const ulong *a, u64 exp);
/* For a prime modulus of at most NCR_HALF_WORDS. Zero gives zero. */
int ncr_mod_invert(const struct ncr_modulus *mod, ulong *r, const ulong *a);

#endif /* _NCR_MODULAR_H */
