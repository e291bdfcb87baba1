// SPDX-License-Identifier: LGPL-2.1-or-later
/* Elliptic curves, by name or by their numbers, and their points. All of it is public. */
#include <ncr/der.h>
#include <tomcrypt.h>

#include "curve.h"
#include "family.h"
#include "number.h"
#include "secret.h"

#define OID_PRIME_FIELD	"1.2.840.10045.1.1"
#define SUPPORTED	"; use P-256, P-384, P-521, Ed25519 or X25519"

enum { POINT_EVEN = 2, POINT_ODD, POINT_PLAIN, POINT_HYBRID_EVEN = 6, POINT_HYBRID_ODD };

static const struct curve curves[] = {
	{ NCR_TYPE_EC_P256, "1.2.840.10045.3.1.7", "prime256v1", 32 },
	{ NCR_TYPE_EC_P384, "1.3.132.0.34", "secp384r1", 48 },
	{ NCR_TYPE_EC_P521, "1.3.132.0.35", "secp521r1", 66 },
	{ NCR_TYPE_ED25519, OID_ED25519, "edwards25519", 0 },
	{ NCR_TYPE_X25519, OID_X25519, "curve25519", 0 },
	{ 0, "1.2.840.10045.3.1.1", "P-192", 0 },
	{ 0, "1.3.132.0.33", "P-224", 0 },
	{ 0, "1.3.132.0.10", "secp256k1", 0 },
	{ 0, "1.3.36.3.3.2.8.1.1.7", "brainpoolP256r1", 0 },
	{ 0, "1.3.36.3.3.2.8.1.1.11", "brainpoolP384r1", 0 },
	{ 0, "1.3.36.3.3.2.8.1.1.13", "brainpoolP512r1", 0 },
	{ 0, "1.2.156.10197.1.301", "SM2", 0 },
	{ 0, "1.3.101.111", "curve448", 0 },
	{ 0, "1.3.101.113", "edwards448", 0 },
};

#define for_each_curve(pos) \
	for (const struct curve *(pos) = curves; (pos) < curves + ARRAY_SIZE(curves); (pos)++)

const struct curve *curve_by_type(uint32_t type)
{
	for_each_curve(curve) {
		if (type && curve->type == type)
			return curve;
	}
	return NULL;
}

/* libtomcrypt's table has the numbers of every NIST curve here, in hexadecimal. */
static const ltc_ecc_set_type *numbers_of(const struct curve *curve)
{
	const ltc_ecc_set_type *set = ltc_ecc_sets;

	while (set->size && (size_t)set->size != curve->size)
		set++;
	return set;
}

/* Solves y^2 = x^3 - 3x + b, or gives MP_VAL. */
static mp_err curve_solve(const struct curve *curve, const uint8_t *x_bytes, bool odd,
			  uint8_t *y_bytes)
{
	const ltc_ecc_set_type *set = numbers_of(curve);
	mp_int p, b, x, y, square;
	mp_err err = mp_init_multi(&p, &b, &x, &y, &square, NULL);

	if (err)
		return err;
	err = mp_read_radix(&p, set->prime, 16) ?: mp_read_radix(&b, set->B, 16) ?:
	      mp_from_ubin(&x, x_bytes, curve->size) ?: mp_sqr(&x, &square) ?:
	      mp_sub_d(&square, 3, &square) ?: mp_mul(&square, &x, &square) ?:
	      mp_addmod(&square, &b, &p, &square) ?: mp_sqrtmod_prime(&square, &p, &y);
	if (!err && mp_cmp(&x, &p) != MP_LT)
		err = MP_VAL;
	if (!err && (bool)mp_isodd(&y) != odd)
		err = mp_sub(&p, &y, &y);
	err = err ?: number_write(&y, y_bytes, curve->size);
	mp_clear_multi(&p, &b, &x, &y, &square, NULL);
	return err;
}

int curve_read_point(const struct curve *curve, struct asn1 in, uint8_t point[POINT_MAX_SIZE])
{
	size_t full = 1 + 2 * curve->size;
	int form = in.len ? in.data[0] : 0;
	mp_err err = MP_OKAY;

	if (in.len == 1 + curve->size && (form == POINT_EVEN || form == POINT_ODD))
		err = curve_solve(curve, in.data + 1, form == POINT_ODD, point + in.len);
	else if (in.len != full ||
		 (form != POINT_PLAIN && form != POINT_HYBRID_EVEN + (in.data[full - 1] & 1)))
		return malformed("elliptic curve point");
	if (err)
		return err == MP_MEM ? fail_memory() : fail(EDOM, "the point is not on the curve");
	memcpy(point, in.data, in.len);
	point[0] = POINT_PLAIN;
	return (int)full;
}

/* Whether @number is @hex less @less. */
static bool curve_equals(struct asn1 number, const char *hex, mp_digit less)
{
	uint8_t wanted[CURVE_MAX_SIZE], given[CURVE_MAX_SIZE];
	bool same;
	mp_int n;

	if (mp_init(&n))
		return false;
	same = !mp_read_radix(&n, hex, 16) && !mp_sub_d(&n, less, &n) &&
	       !number_write(&n, wanted, sizeof(wanted)) &&
	       asn1_pad(number, given, sizeof(given)) && !memcmp(wanted, given, sizeof(given));
	mp_clear(&n);
	return same;
}

struct explicit_curve {
	struct asn1 p, a, b, base, order;
	unsigned long cofactor;
};

static bool curve_matches(const struct curve *curve, const struct explicit_curve *given)
{
	const ltc_ecc_set_type *set = numbers_of(curve);
	uint8_t base[POINT_MAX_SIZE];

	return curve_equals(given->p, set->prime, 0) && curve_equals(given->a, set->prime, 3) &&
	       curve_equals(given->b, set->B, 0) && curve_equals(given->order, set->order, 0) &&
	       given->cofactor == 1 && curve_read_point(curve, given->base, base) > 0 &&
	       curve_equals((struct asn1){ base + 1, curve->size }, set->Gx, 0) &&
	       curve_equals((struct asn1){ base + 1 + curve->size, curve->size }, set->Gy, 0);
}

/* SEC1, appendix C.2. */
static int read_explicit(struct asn1 in)
{
	struct explicit_curve given = { .cofactor = 1 };
	struct asn1 field, equation;
	char oid[OID_TEXT_SIZE];
	unsigned long version;

	if (!asn1_read_small(&in, &version) || !asn1_read(&in, ASN1_SEQUENCE, &field) ||
	    !asn1_read_oid(&field, oid))
		return malformed("description of the curve");
	if (strcmp(oid, OID_PRIME_FIELD) != 0)
		return fail(ENOPKG, "curves over binary fields are not supported" SUPPORTED);
	if (!asn1_read_number(&field, &given.p) || !asn1_read(&in, ASN1_SEQUENCE, &equation) ||
	    !asn1_read(&equation, ASN1_OCTET_STRING, &given.a) ||
	    !asn1_read(&equation, ASN1_OCTET_STRING, &given.b) ||
	    !asn1_read(&in, ASN1_OCTET_STRING, &given.base) ||
	    !asn1_read_number(&in, &given.order) ||
	    (in.len && !asn1_read_small(&in, &given.cofactor)) || in.len)
		return malformed("description of the curve");
	for_each_curve(curve) {
		if (curve->size && curve_matches(curve, &given))
			return curve->type;
	}
	return fail(ENOPKG, "the explicit parameters are not those of a supported curve" SUPPORTED);
}

static int curve_unsupported(const char *name)
{
	return fail(ENOPKG, "the curve %s is not supported" SUPPORTED, name);
}

int curve_read(struct asn1 in)
{
	char oid[OID_TEXT_SIZE];

	if (asn1_next_is(&in, ASN1_SEQUENCE) && asn1_read_last(in, ASN1_SEQUENCE, &in))
		return read_explicit(in);
	if (!asn1_read_oid(&in, oid) || in.len)
		return malformed("name of the curve");
	for_each_curve(curve) {
		if (!strcmp(curve->oid, oid))
			return (int)curve->type ?: curve_unsupported(curve->name);
	}
	return curve_unsupported(oid);
}

int ncr_der_decode_curve(const void *der, size_t len)
{
	struct asn1 in = { der, len }, name;

	if (!asn1_read_last(in, ASN1_PRINTABLE_STRING, &name))
		return curve_read(in);
	for_each_curve(curve) {
		if (strlen(curve->name) == name.len && !memcmp(curve->name, name.data, name.len))
			return (int)curve->type ?: curve_unsupported(curve->name);
	}
	return curve_unsupported("of that name");
}

ssize_t ncr_der_encode_curve(enum ncr_type type, uint8_t **der)
{
	const struct curve *curve = curve_by_type(type);
	struct asn1_out out;

	asn1_start(&out);
	if (curve)
		asn1_write_oid(&out, curve->oid);
	else
		out.error = fail(ENOPKG, "key type %d has no curve", type);
	return asn1_finish(&out, der);
}

ssize_t ncr_der_decode_point(enum ncr_type type, const void *data, size_t len, uint8_t **point)
{
	const struct curve *curve = curve_by_type(type);
	uint8_t plain[POINT_MAX_SIZE];
	int ret;

	*point = NULL;
	if (!curve || !curve->size)
		return fail(ENOPKG, "key type %d has no such points", type);
	ret = curve_read_point(curve, (struct asn1){ data, len }, plain);
	return ret < 0 ? ret : secret_dup(plain, ret, point);
}
