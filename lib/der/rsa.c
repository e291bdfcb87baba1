// SPDX-License-Identifier: LGPL-2.1-or-later
/* RSA keys: RFC 8017, appendix A.1. */
#include "family.h"

#define PUBLIC_PARTS	NCR_ATTR_RSA_N, NCR_ATTR_RSA_E
#define PRIVATE_PARTS	PUBLIC_PARTS, NCR_ATTR_RSA_D, NCR_ATTR_RSA_P, NCR_ATTR_RSA_Q, \
			NCR_ATTR_RSA_DP, NCR_ATTR_RSA_DQ, NCR_ATTR_RSA_QINV

static int read_parameters(struct asn1 in, struct ncr_params *key __attribute__((unused)))
{
	struct asn1 null;

	if (!in.len || (asn1_read_last(in, ASN1_NULL, &null) && !null.len))
		return 0;
	return malformed("RSA key's algorithm");
}

static int read_public(struct asn1 in, struct ncr_params *key)
{
	if (!asn1_read_last(in, ASN1_SEQUENCE, &in) ||
	    !asn1_read_attrs(&in, key, ATTRS(PUBLIC_PARTS)) || in.len)
		return malformed("RSA public key");
	return 0;
}

/* Some writers put zero for a number that they do not know. */
static void drop_zeros(struct ncr_params *key)
{
	for (enum ncr_attr attr = NCR_ATTR_RSA_P; attr <= NCR_ATTR_RSA_QINV; attr++) {
		size_t len;
		const uint8_t *number = ncr_params_get(key, attr, &len);

		if (len == 1 && !number[0])
			ncr_params_unset(key, attr);
	}
}

static int read_private(struct asn1 in, struct ncr_params *key)
{
	unsigned long version;

	if (!asn1_read_last(in, ASN1_SEQUENCE, &in) || !asn1_read_small(&in, &version) ||
	    !asn1_read_attrs(&in, key, ATTRS(PRIVATE_PARTS)))
		return malformed("RSA private key");
	if (version == 1 && asn1_read_last(in, ASN1_SEQUENCE, NULL))
		return fail(ENOPKG, "multi-prime RSA is not supported; use a key with two primes");
	drop_zeros(key);
	return version || in.len ? malformed("RSA private key") : 0;
}

static void write_parameters(struct asn1_out *out,
			     const struct ncr_params *key __attribute__((unused)))
{
	asn1_wrap(out, ASN1_NULL, out->len);
}

static void write_public(struct asn1_out *out, const struct ncr_params *key)
{
	size_t start = out->len;

	asn1_write_attrs(out, key, ATTRS(PUBLIC_PARTS));
	asn1_wrap(out, ASN1_SEQUENCE, start);
}

static void write_private(struct asn1_out *out, const struct ncr_params *key)
{
	size_t start = out->len;

	asn1_write_small(out, 0);
	asn1_write_attrs(out, key, ATTRS(PRIVATE_PARTS));
	asn1_wrap(out, ASN1_SEQUENCE, start);
}

const struct family rsa_family = {
	read_parameters, read_public, read_private, write_parameters, write_public, write_private,
};

const struct family rsa_pss_family = {
	pss_read_parameters, read_public, read_private,
	pss_write_parameters, write_public, write_private,
};
