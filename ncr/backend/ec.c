// SPDX-License-Identifier: GPL-2.0-only
/* ECDSA and ECDH on the NIST curves. */
#include <linux/errno.h>
#include <linux/math.h>

#include "backend.h"
#include "curve.h"
#include "section.h"

static size_t curve_size(const struct ncr_curve *curve)
{
	return DIV_ROUND_UP(curve->bits, 8);
}

static const struct ncr_curve *find_curve(size_t size)
{
	for (int i = 0; i < NCR_CURVES; i++) {
		if (curve_size(&ncr_curves[i]) == size)
			return &ncr_curves[i];
	}
	return NULL;
}

static bool load_scalar(const struct ncr_curve *curve, u64 *k, const u8 *bytes)
{
	ncr_num_load(k, curve->words, bytes, curve_size(curve));
	return ncr_num_in_range(k, curve->order, curve->words);
}

static void load_digest(const struct ncr_curve *curve, u64 *e, const u8 *digest, size_t len)
{
	ncr_num_load_digest(e, curve->bits, digest, len);
	ncr_num_trim(e, curve->order, curve->words);
}

/* These curves have prime order, so a point that is on one is in the right group. */
static bool load_point(const struct ncr_curve *curve, struct ncr_ec_point *p, const u8 *bytes)
{
	size_t size = curve_size(curve);

	ncr_num_load(p->x, curve->words, bytes, size);
	ncr_num_load(p->y, curve->words, bytes + size, size);
	return ncr_curve_contains(curve, p);
}

/* Sets @r to a * b modulo the order. */
static void order_mul(const struct ncr_curve *curve, u64 *r, const u64 *a, const u64 *b)
{
	u64 t[NCR_EC_MAX_WORDS];

	bignum_montmul(curve->words, t, a, b, curve->order);
	bignum_montmul(curve->words, r, t, curve->order_rr, curve->order);
}

static void order_invert(const struct ncr_curve *curve, u64 *r, const u64 *a)
{
	u64 t[3 * NCR_EC_MAX_WORDS];

	bignum_modinv(curve->words, r, a, curve->order, t);
}

static noinline int ec_public(size_t size, const u8 *scalar, u8 *point)
{
	const struct ncr_curve *curve = find_curve(size);
	u64 k[NCR_EC_MAX_WORDS];
	struct ncr_ec_point p;

	if (!curve || !load_scalar(curve, k, scalar))
		return -EDOM;
	ncr_curve_multiply_base(curve, &p, k);
	ncr_num_store(point, size, p.x);
	ncr_num_store(point + size, size, p.y);
	return 0;
}

int ncr_ec_public(size_t size, const u8 *scalar, u8 *point)
{
	return ncr_wipe_stack(ec_public(size, scalar, point));
}

static noinline int ec_agree(size_t size, const u8 *scalar, const u8 *peer, u8 *shared)
{
	const struct ncr_curve *curve = find_curve(size);
	u64 k[NCR_EC_MAX_WORDS];
	struct ncr_ec_point p;

	if (!curve || !load_scalar(curve, k, scalar) || !load_point(curve, &p, peer))
		return -EDOM;
	ncr_curve_multiply(curve, &p, k);
	ncr_num_store(shared, size, p.x);
	return 0;
}

int ncr_ecdh(size_t size, const u8 *scalar, const u8 *peer, u8 *shared)
{
	return ncr_wipe_deep_stack(ec_agree(size, scalar, peer, shared));
}

static noinline int ec_generate(size_t size, u8 *scalar, u8 *point)
{
	const struct ncr_curve *curve = find_curve(size);
	u64 k[NCR_EC_MAX_WORDS];

	if (!curve)
		return -EDOM;
	ncr_num_random(k, curve->order, curve->words);
	ncr_num_store(scalar, size, k);
	return ec_public(size, scalar, point);
}

int ncr_ec_generate(size_t size, u8 *scalar, u8 *point)
{
	return ncr_wipe_stack(ec_generate(size, scalar, point));
}

int ncr_ec_check_point(size_t size, const u8 *point)
{
	const struct ncr_curve *curve = find_curve(size);
	struct ncr_ec_point p;

	return curve && load_point(curve, &p, point) ? 0 : -EDOM;
}

/* Sets @s to (e + r * d) / k. */
static void find_s(const struct ncr_curve *curve, u64 *s, const u64 *e, const u64 *r, const u64 *d,
		   const u64 *k)
{
	u64 inverse[NCR_EC_MAX_WORDS];

	order_mul(curve, s, r, d);
	bignum_modadd(curve->words, s, s, e, curve->order);
	order_invert(curve, inverse, k);
	order_mul(curve, s, s, inverse);
}

static noinline int ec_sign(size_t size, const u8 *scalar, const u8 *digest, size_t len, u8 *sig)
{
	u64 d[NCR_EC_MAX_WORDS], e[NCR_EC_MAX_WORDS], k[NCR_EC_MAX_WORDS], s[NCR_EC_MAX_WORDS];
	const struct ncr_curve *curve = find_curve(size);
	struct ncr_ec_point r;

	if (!curve || !load_scalar(curve, d, scalar))
		return -EDOM;
	load_digest(curve, e, digest, len);
	do {
		ncr_num_random(k, curve->order, curve->words);
		ncr_curve_multiply_base(curve, &r, k);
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

/* Valid if r is the x of (e / s) * G + (r / s) * p, modulo the order. */
int ncr_ecdsa_verify(size_t size, const u8 *point, const u8 *digest, size_t digest_len,
		     const u8 *sig)
{
	u64 r[NCR_EC_MAX_WORDS], u[NCR_EC_MAX_WORDS], inverse[NCR_EC_MAX_WORDS];
	const struct ncr_curve *curve = find_curve(size);
	struct ncr_ec_point p, q;

	if (!curve || !load_point(curve, &p, point) ||
	    !load_scalar(curve, r, sig) || !load_scalar(curve, u, sig + size))
		return -EKEYREJECTED;
	order_invert(curve, inverse, u);
	order_mul(curve, u, r, inverse);
	ncr_curve_multiply(curve, &p, u);

	load_digest(curve, u, digest, digest_len);
	order_mul(curve, u, u, inverse);
	if (!bignum_iszero(curve->words, u)) {
		ncr_curve_multiply_base(curve, &q, u);
		if (!ncr_curve_add(curve, &p, &q))
			return -EKEYREJECTED;
	}
	ncr_num_trim(p.x, curve->order, curve->words);
	return ncr_num_equal(p.x, r, curve->words) ? 0 : -EKEYREJECTED;
}
