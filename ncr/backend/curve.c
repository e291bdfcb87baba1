// SPDX-License-Identifier: GPL-2.0-only
#include <linux/errno.h>
#include <linux/slab.h>

#include "curve.h"
#include "section.h"

/* Room for points as the library has them: field elements, end to end. */
#define AFFINE_WORDS	(2 * NCR_EC_MAX_WORDS)
#define JACOBIAN_WORDS	(3 * NCR_EC_MAX_WORDS)

static const u64 one[NCR_EC_MAX_WORDS] = { 1 };

/* All the static functions here are for use in a section. */
static void field_mul(const struct ncr_curve *curve, u64 *r, const u64 *a, const u64 *b)
{
	curve->mul[ncr_twin](r, a, b);
}

/* Gives a Jacobian point whose z is 1, so that it starts with the affine one. */
static void import_point(const struct ncr_curve *curve, u64 *r, const struct ncr_ec_point *p)
{
	field_mul(curve, r, p->x, curve->to_field);
	field_mul(curve, r + curve->words, p->y, curve->to_field);
	field_mul(curve, r + 2 * curve->words, one, curve->to_field);
}

/* Multiplies x by factor^2 and y by factor^3. */
static void scale_point(const struct ncr_curve *curve, u64 *r, const u64 *p, const u64 *factor)
{
	u64 power[NCR_EC_MAX_WORDS];

	field_mul(curve, power, factor, factor);
	field_mul(curve, r, p, power);
	field_mul(curve, power, power, factor);
	field_mul(curve, r + curve->words, p + curve->words, power);
}

static void make_affine(const struct ncr_curve *curve, u64 *r, const u64 *p)
{
	u64 inverse[NCR_EC_MAX_WORDS];

	curve->invert(inverse, p + 2 * curve->words);
	scale_point(curve, r, p, inverse);
}

/* Destroys the Jacobian point @p. */
static void export_point(const struct ncr_curve *curve, struct ncr_ec_point *r, u64 *p)
{
	make_affine(curve, p, p);
	field_mul(curve, r->x, p, one);
	field_mul(curve, r->y, p + curve->words, one);
}

/* Sets @b to y^2 - x^3 + 3 * x. */
static void find_b(const struct ncr_curve *curve, u64 *b, const struct ncr_ec_point *p)
{
	u64 x[JACOBIAN_WORDS], cube[NCR_EC_MAX_WORDS];
	const u64 *y = x + curve->words;

	import_point(curve, x, p);
	field_mul(curve, b, y, y);
	field_mul(curve, cube, x, x);
	field_mul(curve, cube, cube, x);
	bignum_modsub(curve->words, b, b, cube, curve->prime);
	for (int i = 0; i < 3; i++)
		bignum_modadd(curve->words, b, b, x, curve->prime);
}

static size_t table_columns(const struct ncr_curve *curve)
{
	return 1 << (curve->window - 1);
}

static u64 *table_entry(const struct ncr_curve *curve, size_t row, size_t column)
{
	return curve->table + (row * table_columns(curve) + column) * 2 * curve->words;
}

static void fill_table(const struct ncr_curve *curve)
{
	u64 p[JACOBIAN_WORDS];

	import_point(curve, p, &curve->base);
	for (size_t row = 0; row < curve->rows; row++) {
		u64 *first = table_entry(curve, row, 0);

		make_affine(curve, first, p);
		for (size_t column = 1; column < table_columns(curve); column++) {
			if (column == 1)
				curve->twice[ncr_twin](p, p);
			else
				curve->add[ncr_twin](p, p, first);
			make_affine(curve, table_entry(curve, row, column), p);
		}
		curve->twice[ncr_twin](p, p);
		ncr_section_yield();
	}
}

/*
 * Sums one entry from each row, by signed digits, as the library does for P-256 alone.
 *
 * No addition meets a point that is equal or opposite. Below the last row, the sum so far is
 * smaller than the entry, and both together are smaller than the order. In the last, it would
 * take a k of half the order's length, whose digit there is zero.
 */
static void sum_table(const struct ncr_curve *curve, u64 *sum, const u64 *k)
{
	u64 entry[AFFINE_WORDS] = {}, next[JACOBIAN_WORDS], negative = 0;
	size_t words = curve->words, half = table_columns(curve);

	bignum_of_word(3 * words, sum, 0);
	for (size_t row = 0; row < curve->rows; row++) {
		u64 bits = bignum_bitfield(words, k, row * curve->window, curve->window);
		u64 digit = bits + negative, opposite = 2 * half - digit;

		negative = (half - digit) >> 63;
		bignum_mux(negative, 1, &digit, &opposite, &digit);
		for (size_t column = 0; column < half; column++)
			bignum_mux(digit ^ (column + 1), 2 * words, entry, entry,
				   table_entry(curve, row, column));
		bignum_modoptneg(words, entry + words, negative, entry + words, curve->prime);
		curve->add[ncr_twin](next, sum, entry);
		bignum_mux(digit, 3 * words, sum, next, sum);
	}
}

int ncr_curves_init(void)
{
	u64 t[NCR_EC_MAX_WORDS];

	for (struct ncr_curve *curve = ncr_curves; curve < ncr_curves + NCR_CURVES; curve++) {
		curve->table = kvmalloc_array(curve->rows * table_columns(curve),
					      2 * curve->words * sizeof(u64), GFP_KERNEL);
		if (!curve->table)
			return -ENOMEM;
		bignum_montifier(curve->words, curve->order_rr, curve->order, t);
		if (curve->montgomery)
			bignum_montifier(curve->words, curve->to_field, curve->prime, t);
		else
			bignum_of_word(curve->words, curve->to_field, 1);

		ncr_section_begin();
		find_b(curve, curve->b, &curve->base);
		fill_table(curve);
		ncr_section_end();
	}
	return 0;
}

void ncr_curves_exit(void)
{
	for (int i = 0; i < NCR_CURVES; i++)
		kvfree(ncr_curves[i].table);
}

bool ncr_curve_contains(const struct ncr_curve *curve, const struct ncr_ec_point *p)
{
	u64 b[NCR_EC_MAX_WORDS];

	if (!ncr_num_less(p->x, curve->prime, curve->words) ||
	    !ncr_num_less(p->y, curve->prime, curve->words))
		return false;
	ncr_section_begin();
	find_b(curve, b, p);
	ncr_section_end();
	return ncr_num_equal(b, curve->b, curve->words);
}

void ncr_curve_multiply_base(const struct ncr_curve *curve, struct ncr_ec_point *r, const u64 *k)
{
	u64 p[JACOBIAN_WORDS];

	ncr_section_begin();
	if (curve->multiply_table[ncr_twin]) {
		curve->multiply_table[ncr_twin](p, k, curve->window, curve->table);
		bignum_copy(curve->words, r->x, curve->words, p);
		bignum_copy(curve->words, r->y, curve->words, p + curve->words);
	} else {
		sum_table(curve, p, k);
		export_point(curve, r, p);
	}
	ncr_section_end();
}

/* A random z keeps whoever chose the point from also choosing the numbers that arise. */
void ncr_curve_multiply(const struct ncr_curve *curve, struct ncr_ec_point *p, const u64 *k)
{
	u64 factor[JACOBIAN_WORDS], product[JACOBIAN_WORDS], *z = factor + 2 * curve->words;

	ncr_num_random(z, curve->prime, curve->words);
	ncr_section_begin();
	import_point(curve, product, p);
	scale_point(curve, factor, product, z);
	curve->multiply[ncr_twin](product, k, factor);
	export_point(curve, p, product);
	ncr_section_end();
}

bool ncr_curve_add(const struct ncr_curve *curve, struct ncr_ec_point *p,
		   const struct ncr_ec_point *q)
{
	bool same_x = ncr_num_equal(p->x, q->x, curve->words);
	u64 sum[JACOBIAN_WORDS], term[JACOBIAN_WORDS];

	if (same_x && !ncr_num_equal(p->y, q->y, curve->words))
		return false;
	ncr_section_begin();
	import_point(curve, sum, p);
	import_point(curve, term, q);
	if (same_x)
		curve->twice[ncr_twin](sum, sum);
	else
		curve->add[ncr_twin](sum, sum, term);
	export_point(curve, p, sum);
	ncr_section_end();
	return true;
}
