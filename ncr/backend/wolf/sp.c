// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tables of wolfCrypt's fixed-width ("SP") routines.
 *
 * Its public functions go through mp_int, whose length follows the value. The
 * fixed-width ones underneath are static, so their source is included here.
 */
#include "wolf.h"

/* A window of a scalar, from 0 to 2^bits, as a sign and a magnitude. See prepare. */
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
 * We choose between plain and AVX2 routines by the tables. Where wolfCrypt
 * chooses for itself it overlooks whether the kernel has enabled AVX, so it is
 * told of no feature.
 */
word32 cpuid_get_flags(void)
{
	return 0;
}

/* In the macros, @cpu is the part of wolfCrypt's names that tells the two apart. */

#define DEFINE_WIDTH(family, cpu, n)								\
static void mul##cpu##n(sp_digit *r, const sp_digit *a, const sp_digit *b)			\
{												\
	sp_##family##_mul##cpu##n(r, a, b);							\
}												\
												\
static void reduce##cpu##n(sp_digit *r, const sp_digit *m, sp_digit m_inv)			\
{												\
	sp_##family##_mont_reduce##cpu##n(r, m, m_inv);						\
}												\
												\
static void mont_mul##cpu##n(sp_digit *r, const sp_digit *a, const sp_digit *b,		\
			     const sp_digit *m, sp_digit m_inv)					\
{												\
	mul##cpu##n(r, a, b);									\
	reduce##cpu##n(r, m, m_inv);								\
}												\
												\
static sp_digit *mont_square##cpu##n(sp_digit *r, sp_digit *spare, unsigned int times,		\
				     const sp_digit *m, sp_digit m_inv)				\
{												\
	while (times--) {									\
		sp_digit *a = r;								\
												\
		r = spare;									\
		spare = a;									\
		sp_##family##_sqr##cpu##n(r, a);						\
		reduce##cpu##n(r, m, m_inv);							\
	}											\
	return r;										\
}												\
												\
static void select##cpu##n(sp_digit *r, sp_digit **table, int index)				\
{												\
	sp_##family##_get_from_table##cpu##n(r, table, index);					\
}

#define WIDTH(cpu, n, window_bits) {								\
	.words = n,										\
	.window = window_bits,									\
	.mul = mul##cpu##n,									\
	.reduce = reduce##cpu##n,								\
	.mont_mul = mont_mul##cpu##n,								\
	.mont_square = mont_square##cpu##n,							\
	.select = select##cpu##n,								\
}

#define WIDTHS(cpu) {										\
	WIDTH(cpu, 16, 5), WIDTH(cpu, 24, 5), WIDTH(cpu, 32, 6),				\
	WIDTH(cpu, 48, 4), WIDTH(cpu, 64, 4),							\
}

DEFINE_WIDTH(2048, _, 16)
DEFINE_WIDTH(3072, _, 24)
DEFINE_WIDTH(2048, _, 32)
DEFINE_WIDTH(3072, _, 48)
DEFINE_WIDTH(4096, _, 64)
DEFINE_WIDTH(2048, _avx2_, 16)
DEFINE_WIDTH(3072, _avx2_, 24)
DEFINE_WIDTH(2048, _avx2_, 32)
DEFINE_WIDTH(3072, _avx2_, 48)
DEFINE_WIDTH(4096, _avx2_, 64)

__visible const struct ncr_wolf_width ncr_wolf_widths[NCR_WOLF_CPUS][NCR_WOLF_WIDTHS] = {
	[NCR_WOLF_PLAIN] = WIDTHS(_),
	[NCR_WOLF_AVX2] = WIDTHS(_avx2_),
};

/* The most scratch space that a routine on points or scalars asks of its caller. */
#define SCRATCH_WORDS(n) (12 * (n))

#define DEFINE_CURVE(bits, n)									\
static void load_##bits(sp_point_##bits *r, const struct ncr_ec_point *p)			\
{												\
	*r = (sp_point_##bits){ .z = { 1 } };							\
	XMEMCPY(r->x, p->x, sizeof(sp_digit[n]));						\
	XMEMCPY(r->y, p->y, sizeof(sp_digit[n]));						\
}												\
												\
static int load_montgomery_##bits(sp_point_##bits *r, const struct ncr_ec_point *p)		\
{												\
	load_##bits(r, p);									\
	return sp_##bits##_mod_mul_norm_##n(r->x, r->x, p##bits##_mod) ?:			\
	       sp_##bits##_mod_mul_norm_##n(r->y, r->y, p##bits##_mod) ?:			\
	       sp_##bits##_mod_mul_norm_##n(r->z, r->z, p##bits##_mod);				\
}												\
												\
static void store_##bits(struct ncr_ec_point *r, const sp_point_##bits *p)			\
{												\
	XMEMCPY(r->x, p->x, sizeof(sp_digit[n]));						\
	XMEMCPY(r->y, p->y, sizeof(sp_digit[n]));						\
}												\
												\
static _Bool contains_##bits(const struct ncr_ec_point *p)					\
{												\
	sp_point_##bits point;									\
												\
	load_##bits(&point, p);									\
	return sp_##bits##_ecc_is_point_##n(&point, NULL) == MP_OKAY;				\
}												\
												\
static int add_##bits(struct ncr_ec_point *r, const struct ncr_ec_point *p,			\
		      const struct ncr_ec_point *q)						\
{												\
	sp_digit *scratch = ncr_section_alloc(sizeof(sp_digit[SCRATCH_WORDS(n)]));		\
	sp_point_##bits a, b;									\
												\
	if (!scratch || load_montgomery_##bits(&a, p) || load_montgomery_##bits(&b, q))		\
		return MEMORY_E;								\
	sp_##bits##_proj_point_add_##n(&a, &a, &b, scratch);					\
	sp_##bits##_map_##n(&a, &a, scratch);							\
	store_##bits(r, &a);									\
	return MP_OKAY;										\
}												\
												\
DEFINE_CURVE_FOR(bits, _, n)									\
DEFINE_CURVE_FOR(bits, _avx2_, n)

#define DEFINE_CURVE_FOR(bits, cpu, n)								\
static int multiply##cpu##bits(struct ncr_ec_point *r, const sp_digit *k,			\
			       const struct ncr_ec_point *p)					\
{												\
	const int affine = 1, constant_time = 1;						\
	sp_point_##bits point;									\
	int err;										\
												\
	if (p) {										\
		load_##bits(&point, p);								\
		err = sp_##bits##_ecc_mulmod##cpu##n(&point, &point, k, affine, constant_time,	\
						     NULL);					\
	} else {										\
		err = sp_##bits##_ecc_mulmod_base##cpu##n(&point, k, affine, constant_time,	\
							  NULL);				\
	}											\
	if (!err)										\
		store_##bits(r, &point);							\
	return err;										\
}												\
												\
static void order_mul##cpu##bits(sp_digit *r, const sp_digit *a, const sp_digit *b)		\
{												\
	sp_##bits##_mont_mul_order##cpu##n(r, a, b);						\
}												\
												\
static void order_invert##cpu##bits(sp_digit *r, const sp_digit *a)				\
{												\
	sp_digit scratch[SCRATCH_WORDS(n)];							\
												\
	sp_##bits##_mont_inv_order##cpu##n(r, a, scratch);					\
}

#define CURVE(size, cpu, n) {									\
	.bits = size,										\
	.words = n,										\
	.prime = p##size##_mod,									\
	.order = p##size##_order,								\
	.contains = contains_##size,								\
	.multiply = multiply##cpu##size,							\
	.add = add_##size,									\
	.order_mul = order_mul##cpu##size,							\
	.order_invert = order_invert##cpu##size,						\
}

#define CURVES(cpu) { CURVE(256, cpu, 4), CURVE(384, cpu, 6), CURVE(521, cpu, 9) }

DEFINE_CURVE(256, 4)
DEFINE_CURVE(384, 6)
DEFINE_CURVE(521, 9)

__visible const struct ncr_wolf_curve ncr_wolf_curves[NCR_WOLF_CPUS][NCR_WOLF_CURVES] = {
	[NCR_WOLF_PLAIN] = CURVES(_),
	[NCR_WOLF_AVX2] = CURVES(_avx2_),
};
