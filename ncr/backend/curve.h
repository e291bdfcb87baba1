/* SPDX-License-Identifier: GPL-2.0-only */
/* Points on the NIST curves. None of this may be called in a section. */
#ifndef _NCR_CURVE_H
#define _NCR_CURVE_H

#include "number.h"

#define NCR_EC_MAX_WORDS 9

/* An affine point, as plain numbers. */
struct ncr_ec_point {
	u64 x[NCR_EC_MAX_WORDS], y[NCR_EC_MAX_WORDS];
};

/**
 * struct ncr_curve - a curve y^2 = x^3 - 3 * x + b, of prime order
 * @bits: the length of @prime and of @order
 * @words: their width. R is 2 to the power of 64 times this.
 * @prime: the size of the field
 * @order: the number of points
 * @base: the generator
 * @montgomery: the routines keep a field element multiplied by R
 * @mul: the product of two field elements. Each pair is a routine's twins.
 * @invert: the inverse of one
 * @twice: doubles a Jacobian point, whose three coordinates are end to end
 * @add: adds an affine point to a Jacobian one, which is neither it nor its negative
 * @multiply: a scalar times a Jacobian point
 * @multiply_table: a scalar times @base, if the library has a routine for that
 * @window: the bits of a scalar that each row of @table serves
 * @rows: one more than a scalar fills, for the carry of its signed digits
 * @table: row i has 1 to 2^(window - 1) times 2^(window * i) times @base, as affine points.
 *	It and all below are computed when the module loads.
 * @to_field: the factor by which @mul makes a number a field element
 * @b: as a field element
 * @order_rr: R * R modulo @order
 */
struct ncr_curve {
	unsigned int bits, words;
	u64 prime[NCR_EC_MAX_WORDS], order[NCR_EC_MAX_WORDS];
	struct ncr_ec_point base;
	bool montgomery;
	void (*invert)(u64 *r, const u64 *a);

	void (*mul[2])(u64 *r, const u64 *a, const u64 *b);
	void (*twice[2])(u64 *r, const u64 *p);
	void (*add[2])(u64 *r, const u64 *p, const u64 *affine);
	void (*multiply[2])(u64 *r, const u64 *k, const u64 *p);
	void (*multiply_table[2])(u64 *r, const u64 *k, u64 window, const u64 *table);

	unsigned int window, rows;
	u64 *table;
	u64 to_field[NCR_EC_MAX_WORDS], b[NCR_EC_MAX_WORDS], order_rr[NCR_EC_MAX_WORDS];
};

#define NCR_CURVES 3
extern struct ncr_curve ncr_curves[NCR_CURVES];

/* Whatever the first returns, the second must follow. */
int ncr_curves_init(void);
void ncr_curves_exit(void);

/* Tells whether @p is on the curve, with both coordinates reduced. */
bool ncr_curve_contains(const struct ncr_curve *curve, const struct ncr_ec_point *p);

/* In constant time, for 0 < k < the order. The second uses a deep stack, and works in place. */
void ncr_curve_multiply_base(const struct ncr_curve *curve, struct ncr_ec_point *r, const u64 *k);
void ncr_curve_multiply(const struct ncr_curve *curve, struct ncr_ec_point *p, const u64 *k);

/* Adds @q to @p, in variable time. False if the sum is the point at infinity. */
bool ncr_curve_add(const struct ncr_curve *curve, struct ncr_ec_point *p,
		   const struct ncr_ec_point *q);

#endif /* _NCR_CURVE_H */
