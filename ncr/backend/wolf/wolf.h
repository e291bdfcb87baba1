/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The routines that we take from wolfCrypt, and what it needs from us.
 *
 * Its headers and the kernel's cannot meet in one file, so this one uses neither.
 * A number is an array of words, the least significant first. The routines in
 * the tables must be called between ncr_section_begin() and ncr_section_end().
 */
#ifndef _NCR_WOLF_H
#define _NCR_WOLF_H

/* Gives memory that lasts until the section ends, or NULL. */
void *ncr_section_alloc(unsigned long size);

/* Nonzero if AVX2, BMI2 and ADX may all be used. */
extern int ncr_wolf_avx2;

/**
 * struct ncr_wolf_width - Montgomery arithmetic on numbers of one width
 * @words: the width. R is 2 to the power of 64 times this.
 * @window: @select chooses among 2 to the power of this many numbers
 * @mul: sets @r to a * b. It may be @a or @b.
 * @reduce: sets the double-width @r to r / R mod m
 * @mont_mul: sets @r to a * b / R mod m. It may be @a or @b.
 * @mont_square: squares @r that way @times times, and returns the result's
 *	place, which is @r or @spare
 * @select: copies table[index] to @r, reading every entry
 *
 * All run in constant time. Results, and @spare, need room for twice the width.
 * A result mod m is below R, but may not be below m. @m_inv is -1 / m mod 2^64.
 */
struct ncr_wolf_width {
	unsigned int words, window;
	void (*mul)(unsigned long *r, const unsigned long *a, const unsigned long *b);
	void (*reduce)(unsigned long *r, const unsigned long *m, unsigned long m_inv);
	void (*mont_mul)(unsigned long *r, const unsigned long *a, const unsigned long *b,
			 const unsigned long *m, unsigned long m_inv);
	unsigned long *(*mont_square)(unsigned long *r, unsigned long *spare, unsigned int times,
				      const unsigned long *m, unsigned long m_inv);
	void (*select)(unsigned long *r, unsigned long **table, int index);
};

#define NCR_WOLF_WIDTHS 5
extern const struct ncr_wolf_width *const ncr_wolf_widths[NCR_WOLF_WIDTHS];

#define NCR_EC_MAX_WORDS 9

/* An affine point, with both coordinates reduced. */
struct ncr_ec_point {
	unsigned long x[NCR_EC_MAX_WORDS], y[NCR_EC_MAX_WORDS];
};

/**
 * struct ncr_wolf_curve - arithmetic on a NIST curve
 * @bits: the length of @prime and of @order. R is 2 to the power of this.
 * @words: their width
 * @prime: the size of the field
 * @order: the number of points, called n
 * @contains: tells whether @p is on the curve
 * @multiply: sets @r to k * p in constant time. 0 < k < n / 2. @p is the base
 *	point if NULL, and otherwise enters with the projective coordinate @z.
 * @add: sets @r to p + q, which must not be the point at infinity
 * @order_mul: sets @r to a * b / R mod n
 * @order_invert: sets @r to R * R / a mod n
 *
 * @multiply and @add return nonzero if memory ran out. The last two run in
 * constant time. Their results need room for twice the width, may share it with
 * an argument, and are below 2 * n.
 */
struct ncr_wolf_curve {
	unsigned int bits, words;
	const unsigned long *prime, *order;
	int (*contains)(const struct ncr_ec_point *p);
	int (*multiply)(struct ncr_ec_point *r, const unsigned long *k,
			const struct ncr_ec_point *p, const unsigned long *z);
	int (*add)(struct ncr_ec_point *r, const struct ncr_ec_point *p,
		   const struct ncr_ec_point *q);
	void (*order_mul)(unsigned long *r, const unsigned long *a, const unsigned long *b);
	void (*order_invert)(unsigned long *r, const unsigned long *a);
};

#define NCR_WOLF_CURVES 3
extern const struct ncr_wolf_curve *const ncr_wolf_curves[NCR_WOLF_CURVES];

/* Edwards25519. Points and scalars are 32 bytes, as RFC 8032 encodes them. */

/* Reduces the 64 bytes at @s modulo the group's order, into the first 32. */
void ncr_wolf_ed_reduce(unsigned char *s);
/* Sets @s to a * b + c modulo the group's order. */
void ncr_wolf_ed_mul_add(unsigned char *s, const unsigned char *a, const unsigned char *b,
			 const unsigned char *c);
/* Sets @r to k * B in constant time. k is below 2^255. */
void ncr_wolf_ed_multiply(unsigned char *r, const unsigned char *k);
/* In a section. Sets @r to s * B - k * a, in variable time. Nonzero if @a is no point. */
int ncr_wolf_ed_combine(unsigned char *r, const unsigned char *s, const unsigned char *k,
			const unsigned char *a);

#endif /* _NCR_WOLF_H */
