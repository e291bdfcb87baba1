/* SPDX-License-Identifier: GPL-2.0-only */
/* A struct ncr_wolf_curve. sp.c includes this once for each BITS and WORDS. */

static void OWN(field_mul)(word_t *r, const word_t *a, const word_t *b)
{
	word_t product[2 * WORDS];

	SP(mont_mul)(product, a, b, CONSTANT(mod), CONSTANT(mp_mod));
	XMEMCPY(r, product, sizeof(word_t[WORDS]));
}

static int OWN(to_montgomery)(word_t *r, const word_t *a)
{
	OWN(field_mul)(r, a, CONSTANT(rr));
	return MP_OKAY;
}

/* The Jacobian coordinates (x * z^2, y * z^3, z), not in Montgomery form. */
static void OWN(load)(point_t *r, const struct ncr_ec_point *p, const word_t *z)
{
	word_t factor[WORDS], power[WORDS];

	XMEMSET(r, 0, sizeof(*r));
	XMEMCPY(r->z, z, sizeof(factor));
	OWN(to_montgomery)(factor, z);
	OWN(field_mul)(power, factor, factor);
	OWN(field_mul)(r->x, p->x, power);
	OWN(field_mul)(power, power, factor);
	OWN(field_mul)(r->y, p->y, power);
}

static void OWN(load_montgomery)(point_t *r, const struct ncr_ec_point *p)
{
	XMEMSET(r, 0, sizeof(*r));
	OWN(to_montgomery)(r->x, p->x);
	OWN(to_montgomery)(r->y, p->y);
	OWN(to_montgomery)(r->z, one);
}

static void OWN(store)(struct ncr_ec_point *r, const point_t *p)
{
	XMEMCPY(r->x, p->x, sizeof(word_t[WORDS]));
	XMEMCPY(r->y, p->y, sizeof(word_t[WORDS]));
}

/* y^2 - x^3 + 3 * x = b. wolfCrypt's own test divides, and for P-521 not always rightly. */
static int OWN(contains)(const struct ncr_ec_point *p)
{
	word_t x[WORDS], sum[WORDS], term[WORDS];

	OWN(to_montgomery)(x, p->x);
	OWN(to_montgomery)(sum, p->y);
	OWN(field_mul)(sum, sum, sum);
	OWN(field_mul)(term, x, x);
	OWN(field_mul)(term, term, x);
	SP(mont_sub)(sum, sum, term, CONSTANT(mod));
	for (int i = 0; i < 3; i++)
		SP(mont_add)(sum, sum, x, CONSTANT(mod));
	OWN(field_mul)(sum, sum, one);
	return !SP(cmp)(sum, CONSTANT(b));
}

static int OWN(multiply)(struct ncr_ec_point *r, const word_t *k, const struct ncr_ec_point *p,
			 const word_t *z)
{
	const int affine = 1, constant_time = 1;
	point_t point;
	int err;

	if (p) {
		OWN(load)(&point, p, z);
		err = FASTEST(ecc_mulmod, &point, &point, k, affine, constant_time, NULL);
	} else {
		err = FASTEST(ecc_mulmod_base, &point, k, affine, constant_time, NULL);
	}
	if (!err)
		OWN(store)(r, &point);
	return err;
}

static int OWN(add)(struct ncr_ec_point *r, const struct ncr_ec_point *p,
		    const struct ncr_ec_point *q)
{
	word_t *scratch = ncr_section_alloc(sizeof(word_t[SCRATCH_WORDS]));
	point_t a, b;

	if (!scratch)
		return MEMORY_E;
	OWN(load_montgomery)(&a, p);
	OWN(load_montgomery)(&b, q);
	SP(proj_point_add)(&a, &a, &b, scratch);
	SP(map)(&a, &a, scratch);
	OWN(store)(r, &a);
	return MP_OKAY;
}

static void OWN(order_mul)(word_t *r, const word_t *a, const word_t *b)
{
	FASTEST(mont_mul_order, r, a, b);
}

static void OWN(order_invert)(word_t *r, const word_t *a)
{
	word_t scratch[SCRATCH_WORDS];

	FASTEST(mont_inv_order, r, a, scratch);
}

static const struct ncr_wolf_curve OWN(curve) = {
	.bits = BITS,
	.words = WORDS,
	.prime = CONSTANT(mod),
	.order = CONSTANT(order),
	.contains = OWN(contains),
	.multiply = OWN(multiply),
	.add = OWN(add),
	.order_mul = OWN(order_mul),
	.order_invert = OWN(order_invert),
};

#undef BITS
#undef WORDS
