// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keys on NIST's curves: RFC 5480 and RFC 5915. */
#include <string.h>

#include "curve.h"
#include "family.h"
#include "params.h"

/* NULL until the parameters have been read. */
static const struct curve *curve_of(const struct ncr_params *key)
{
	return curve_by_type(ncr_params_get_u32(key, NCR_ATTR_TYPE));
}

/* PKCS#8 may name the curve outside the private key, inside it, or in both places. */
static int read_parameters(struct asn1 in, struct ncr_params *key)
{
	int type;

	if (!in.len)
		return 0;
	type = curve_read(in);
	if (type < 0)
		return type;
	if (!curve_by_type(type)->size)
		return fail(ENOPKG, "the curve %s does not go with an ECDSA or ECDH key",
			    curve_by_type(type)->name);
	if (curve_of(key) && curve_of(key) != curve_by_type(type))
		return fail(EBADMSG, "the key names two different curves");
	ncr_params_set_u32(key, NCR_ATTR_TYPE, type);
	return params_check(key);
}

static int require_curve(const struct ncr_params *key)
{
	return curve_of(key) ? 0 : fail(EBADMSG, "the key does not name its curve");
}

static int read_public(struct asn1 in, struct ncr_params *key)
{
	uint8_t point[POINT_MAX_SIZE];
	int len = require_curve(key) ?: curve_read_point(curve_of(key), in, point);

	if (len < 0)
		return len;
	ncr_params_set(key, NCR_ATTR_PUBLIC, point, len);
	return 0;
}

static int too_long(void)
{
	return fail(EDOM, "the private key is too long for its curve");
}

static int set_secret(struct ncr_params *key, struct asn1 number)
{
	uint8_t secret[CURVE_MAX_SIZE];
	size_t size = curve_of(key)->size;

	if (!asn1_pad(number, secret, size))
		return too_long();
	ncr_params_set(key, NCR_ATTR_SECRET, secret, size);
	explicit_bzero(secret, size);
	return 0;
}

static int read_private(struct asn1 in, struct ncr_params *key)
{
	struct asn1 secret, parameters = { }, public = { }, point = { };
	unsigned long version;
	int ret;

	if (!asn1_read_last(in, ASN1_SEQUENCE, &in) || !asn1_read_small(&in, &version) ||
	    version != 1 || !asn1_read(&in, ASN1_OCTET_STRING, &secret))
		return malformed("EC private key");
	asn1_read(&in, ASN1_CONTEXT_0, &parameters);
	if (asn1_read(&in, ASN1_CONTEXT_1, &public) &&
	    !asn1_read_bits(&public, ASN1_BIT_STRING, &point))
		return malformed("EC private key");
	if (in.len || public.len)
		return malformed("EC private key");
	ret = read_parameters(parameters, key) ?: require_curve(key) ?: set_secret(key, secret);
	return ret || !point.data ? ret : read_public(point, key);
}

static void write_parameters(struct asn1_out *out, const struct ncr_params *key)
{
	asn1_write_oid(out, curve_of(key)->oid);
}

static void write_public(struct asn1_out *out, const struct ncr_params *key)
{
	struct asn1 given = asn1_require(out, key, NCR_ATTR_PUBLIC);
	uint8_t point[POINT_MAX_SIZE];
	int len = out->error ?: curve_read_point(curve_of(key), given, point);

	if (len < 0)
		out->error = len;
	else
		asn1_write_raw(out, point, len);
}

static void write_secret(struct asn1_out *out, const struct ncr_params *key)
{
	size_t start = out->len, size = curve_of(key)->size;
	uint8_t secret[CURVE_MAX_SIZE];

	if (asn1_pad(asn1_require(out, key, NCR_ATTR_SECRET), secret, size))
		asn1_write_raw(out, secret, size);
	else
		out->error = too_long();
	explicit_bzero(secret, size);
	asn1_wrap(out, ASN1_OCTET_STRING, start);
}

static void write_private(struct asn1_out *out, const struct ncr_params *key)
{
	size_t start = out->len;

	asn1_write_small(out, 1);
	write_secret(out, key);
	if (params_has(key, NCR_ATTR_PUBLIC)) {
		size_t public = out->len;

		asn1_write_raw(out, "", 1);
		write_public(out, key);
		asn1_wrap(out, ASN1_BIT_STRING, public);
		asn1_wrap(out, ASN1_CONTEXT_1, public);
	}
	asn1_wrap(out, ASN1_SEQUENCE, start);
}

const struct family ec_family = {
	read_parameters, read_public, read_private, write_parameters, write_public, write_private,
};
