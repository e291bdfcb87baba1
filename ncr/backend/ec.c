// SPDX-License-Identifier: GPL-2.0-only
/* ECDSA and ECDH on the NIST curves. */
#include <linux/errno.h>
#include <linux/math.h>

#include "backend.h"
#include "number.h"
#include "section.h"

#define RESULT_WORDS (2 * NCR_EC_MAX_WORDS)

static const ulong one[NCR_EC_MAX_WORDS] = { 1 };

static size_t curve_size(const struct ncr_wolf_curve *curve)
{
	return DIV_ROUND_UP(curve->bits, 8);
}

static const struct ncr_wolf_curve *find_curve(size_t size)
{
	for (int i = 0; i < NCR_WOLF_CURVES; i++) {
		if (curve_size(ncr_wolf_curves[i]) == size)
			return ncr_wolf_curves[i];
	}
	return NULL;
}

static bool load_scalar(const struct ncr_wolf_curve *curve, ulong *k, const u8 *bytes)
{
	ncr_num_load(k, curve->words, bytes, curve_size(curve));
	return ncr_num_in_range(k, curve->order, curve->words);
}

static void load_digest(const struct ncr_wolf_curve *curve, ulong *e, const u8 *digest, size_t len)
{
	ncr_num_load_digest(e, curve->bits, digest, len);
	ncr_num_trim(e, curve->order, curve->words);
}

/* These curves have prime order, so a point that is on one is in the right group. */
static bool load_point(const struct ncr_wolf_curve *curve, struct ncr_ec_point *p, const u8 *bytes)
{
	size_t size = curve_size(curve);
	bool valid;

	ncr_num_load(p->x, curve->words, bytes, size);
	ncr_num_load(p->y, curve->words, bytes + size, size);
	if (!ncr_num_less(p->x, curve->prime, curve->words) ||
	    !ncr_num_less(p->y, curve->prime, curve->words))
		return false;
	ncr_section_begin();
	valid = curve->contains(p);
	ncr_section_end();
	return valid;
}

/*
 * Sets @r to k * p, or to k times the base point if @p is NULL.
 *
 * wolfCrypt's windows are signed. For a few k just below the order, its last
 * addition would be of a point to itself, which it does not provide for. So it
 * gets the smaller of k and -k, and the result is negated to match.
 *
 * A random projective coordinate keeps whoever chose @p from also choosing the
 * numbers that arise, and so from probing k through a rare fault in a carry.
 */
static int ec_multiply(const struct ncr_wolf_curve *curve, struct ncr_ec_point *r, const ulong *k,
		       const struct ncr_ec_point *p)
{
	ulong small[NCR_EC_MAX_WORDS], other[NCR_EC_MAX_WORDS], z[NCR_EC_MAX_WORDS];
	size_t words = curve->words;
	bool negate;
	int err;

	ncr_num_copy(small, k, words);
	ncr_num_sub(other, curve->order, k, words);
	negate = ncr_num_less(other, small, words);
	ncr_num_swap(small, other, negate, words);
	if (p)
		ncr_num_random(z, curve->prime, words);

	ncr_section_begin();
	err = curve->multiply(r, small, p, z);
	ncr_section_end();
	if (err)
		return -ENOMEM;

	ncr_num_sub(other, curve->prime, r->y, words);
	ncr_num_swap(r->y, other, negate, words);
	return 0;
}

/* In a section. Sets @r to a * b / R, reduced. */
static void order_mul(const struct ncr_wolf_curve *curve, ulong *r, const ulong *a, const ulong *b)
{
	curve->order_mul(r, a, b);
	ncr_num_trim(r, curve->order, curve->words);
}

/* Multiplies by a scalar, and gives as many of the product's coordinates as @out_size holds. */
static noinline int multiply_bytes(size_t size, const u8 *scalar, const u8 *point, u8 *out,
				   size_t out_size)
{
	const struct ncr_wolf_curve *curve = find_curve(size);
	ulong k[NCR_EC_MAX_WORDS];
	struct ncr_ec_point p;
	int err;

	if (!curve || !load_scalar(curve, k, scalar) || (point && !load_point(curve, &p, point)))
		return -EDOM;
	err = ec_multiply(curve, &p, k, point ? &p : NULL);
	if (err)
		return err;
	ncr_num_store(out, size, p.x);
	if (out_size > size)
		ncr_num_store(out + size, size, p.y);
	return 0;
}

int ncr_ec_public(size_t size, const u8 *scalar, u8 *point)
{
	return ncr_wipe_stack(multiply_bytes(size, scalar, NULL, point, 2 * size));
}

int ncr_ecdh(size_t size, const u8 *scalar, const u8 *peer, u8 *shared)
{
	return ncr_wipe_stack(multiply_bytes(size, scalar, peer, shared, size));
}

static noinline int ec_generate(size_t size, u8 *scalar, u8 *point)
{
	const struct ncr_wolf_curve *curve = find_curve(size);
	ulong k[NCR_EC_MAX_WORDS];

	if (!curve)
		return -EDOM;
	ncr_num_random(k, curve->order, curve->words);
	ncr_num_store(scalar, size, k);
	return ncr_ec_public(size, scalar, point);
}

int ncr_ec_generate(size_t size, u8 *scalar, u8 *point)
{
	return ncr_wipe_stack(ec_generate(size, scalar, point));
}

int ncr_ec_check_point(size_t size, const u8 *point)
{
	const struct ncr_wolf_curve *curve = find_curve(size);
	struct ncr_ec_point p;

	return curve && load_point(curve, &p, point) ? 0 : -EDOM;
}

/* Sets @s to (e + r * d) / k. The two factors of 1 / R cancel those of the inverse. */
static void find_s(const struct ncr_wolf_curve *curve, ulong *s, const ulong *e, const ulong *r,
		   const ulong *d, const ulong *k)
{
	ulong t[RESULT_WORDS];

	ncr_section_begin();
	order_mul(curve, s, r, d);
	order_mul(curve, t, e, one);
	ncr_num_add_mod(s, s, t, curve->order, curve->words);
	curve->order_invert(t, k);
	order_mul(curve, s, s, t);
	ncr_section_end();
}

static noinline int ec_sign(size_t size, const u8 *scalar, const u8 *digest, size_t len, u8 *sig)
{
	ulong d[NCR_EC_MAX_WORDS], e[NCR_EC_MAX_WORDS], k[NCR_EC_MAX_WORDS], s[RESULT_WORDS];
	const struct ncr_wolf_curve *curve = find_curve(size);
	struct ncr_ec_point r;
	int err;

	if (!curve || !load_scalar(curve, d, scalar))
		return -EDOM;
	load_digest(curve, e, digest, len);
	do {
		ncr_num_random(k, curve->order, curve->words);
		err = ec_multiply(curve, &r, k, NULL);
		if (err)
			return err;
		ncr_num_trim(r.x, curve->order, curve->words);
		find_s(curve, s, e, r.x, d, k);
	} while (ncr_num_is(r.x, 0, curve->words) || ncr_num_is(s, 0, curve->words));

	ncr_num_store(sig, size, r.x);
	ncr_num_store(sig + size, size, s);
	return 0;
}

int ncr_ecdsa_sign(size_t size, const u8 *scalar, const u8 *digest, size_t digest_len, u8 *sig)
{
	return ncr_wipe_stack(ec_sign(size, scalar, digest, digest_len, sig));
}

/* Adds u times the base point to @p. -EKEYREJECTED if that is the point at infinity. */
static int add_base_multiple(const struct ncr_wolf_curve *curve, struct ncr_ec_point *p,
			     const ulong *u)
{
	struct ncr_ec_point q;
	int err;

	if (ncr_num_is(u, 0, curve->words))
		return 0;
	err = ec_multiply(curve, &q, u, NULL);
	if (err)
		return err;
	if (ncr_num_equal(p->x, q.x, curve->words) && !ncr_num_equal(p->y, q.y, curve->words))
		return -EKEYREJECTED;

	ncr_section_begin();
	err = curve->add(p, p, &q);
	ncr_section_end();
	return err ? -ENOMEM : 0;
}

int ncr_ecdsa_verify(size_t size, const u8 *point, const u8 *digest, size_t digest_len,
		     const u8 *sig)
{
	ulong r[NCR_EC_MAX_WORDS], s[RESULT_WORDS], u1[RESULT_WORDS], u2[RESULT_WORDS];
	const struct ncr_wolf_curve *curve = find_curve(size);
	struct ncr_ec_point p;
	int err;

	if (!curve || !load_point(curve, &p, point) ||
	    !load_scalar(curve, r, sig) || !load_scalar(curve, s, sig + size))
		return -EKEYREJECTED;
	load_digest(curve, u1, digest, digest_len);

	ncr_section_begin();
	curve->order_invert(s, s);
	order_mul(curve, s, s, one);
	order_mul(curve, u1, u1, s);
	order_mul(curve, u2, r, s);
	ncr_section_end();

	err = ec_multiply(curve, &p, u2, &p) ?: add_base_multiple(curve, &p, u1);
	if (err)
		return err;
	ncr_num_trim(p.x, curve->order, curve->words);
	return ncr_num_equal(p.x, r, curve->words) ? 0 : -EKEYREJECTED;
}
