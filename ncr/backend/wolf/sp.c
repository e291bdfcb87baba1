// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tables of wolfCrypt's fixed-width ("SP") routines.
 *
 * Its public functions go through mp_int, whose length follows the value. The
 * fixed-width ones underneath are static, so their source is included here.
 */
#include "wolf.h"

/* What mend-c.sed has wolfCrypt call in place of its own helpers. */

static int to_montgomery_4(unsigned long *r, const unsigned long *a);
static int to_montgomery_6(unsigned long *r, const unsigned long *a);
static int to_montgomery_9(unsigned long *r, const unsigned long *a);

/* A window of a scalar, from 0 to 2^bits, as a sign and a magnitude. */
static unsigned int recode_neg(unsigned int window, unsigned int bits)
{
	return (window >> (bits - 1)) & 1;
}

static unsigned int recode_index(unsigned int window, unsigned int bits)
{
	unsigned int neg = recode_neg(window, bits);

	return ((window ^ -neg) + neg) & ((1U << bits) - 1);
}

#include <wolfcrypt/src/sp_x86_64.c>

/*
 * wolfCrypt names a routine sp_BITS_name_WORDS, with _avx2 after the name for
 * its faster form. Our wrappers are called name_WORDS.
 */
#define PASTE(a, b, c) a##b##c
#define JOIN(a, b, c) PASTE(a, b, c)
#define OWN(name) JOIN(name, _, WORDS)
#define SP(name) JOIN(JOIN(sp_, BITS, _), name##_, WORDS)
#define FASTEST(name, ...) \
	(ncr_wolf_avx2 ? SP(name##_avx2)(__VA_ARGS__) : SP(name)(__VA_ARGS__))
#define word_t sp_digit

#define BITS 2048
#define WORDS 16
#define WINDOW 5
#include "sp_width.h"

#define BITS 3072
#define WORDS 24
#define WINDOW 5
#include "sp_width.h"

#define BITS 2048
#define WORDS 32
#define WINDOW 6
#include "sp_width.h"

#define BITS 3072
#define WORDS 48
#define WINDOW 4
#include "sp_width.h"

#define BITS 4096
#define WORDS 64
#define WINDOW 4
#include "sp_width.h"

__visible const struct ncr_wolf_width *const ncr_wolf_widths[NCR_WOLF_WIDTHS] = {
	&width_16, &width_24, &width_32, &width_48, &width_64,
};

#define CONSTANT(name) JOIN(p, BITS, _##name)
#define point_t JOIN(sp_point, _, BITS)

/* The most that a routine on points or scalars asks of its caller. */
#define SCRATCH_WORDS (12 * WORDS)

static const word_t one[NCR_EC_MAX_WORDS] = { 1 };

/* R * R modulo each field's prime. */
static const word_t p256_rr[4] = { 3, 0xfffffffbffffffff, 0xfffffffffffffffe, 0x4fffffffd };
static const word_t p521_rr[9] = { 1 };
static const word_t p384_rr[6] = {
	0xfffffffe00000001, 0x200000000, 0xfffffffe00000000, 0x200000000, 1,
};

#define BITS 256
#define WORDS 4
#include "sp_curve.h"

#define BITS 384
#define WORDS 6
#include "sp_curve.h"

#define BITS 521
#define WORDS 9
#include "sp_curve.h"

__visible const struct ncr_wolf_curve *const ncr_wolf_curves[NCR_WOLF_CURVES] = {
	&curve_4, &curve_6, &curve_9,
};
