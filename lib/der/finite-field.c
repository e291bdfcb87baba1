// SPDX-License-Identifier: LGPL-2.1-or-later
/* DSA and Diffie-Hellman keys: RFC 3279 and PKCS#3. They differ only in their parameters. */
#include "family.h"

#define DSA_DOMAIN	NCR_ATTR_DOMAIN_P, NCR_ATTR_DOMAIN_Q, NCR_ATTR_DOMAIN_G
#define DH_DOMAIN	NCR_ATTR_DOMAIN_P, NCR_ATTR_DOMAIN_G
#define X942_DOMAIN	DH_DOMAIN, NCR_ATTR_DOMAIN_Q

static int read_dsa_domain(struct asn1 in, struct ncr_params *key)
{
	if (!asn1_read_last(in, ASN1_SEQUENCE, &in) ||
	    !asn1_read_attrs(&in, key, ATTRS(DSA_DOMAIN)) || in.len)
		return malformed("DSA key's domain");
	return 0;
}

/* What may follow is a private value's length or a cofactor, and a seed. */
static int read_group(struct asn1 in, struct ncr_params *key, const enum ncr_attr *attrs)
{
	if (!asn1_read_last(in, ASN1_SEQUENCE, &in) || !asn1_read_attrs(&in, key, attrs))
		return malformed("DH key's group");
	asn1_read(&in, ASN1_INTEGER, NULL);
	asn1_read(&in, ASN1_SEQUENCE, NULL);
	return in.len ? malformed("DH key's group") : 0;
}

static int read_dh_domain(struct asn1 in, struct ncr_params *key)
{
	return read_group(in, key, ATTRS(DH_DOMAIN));
}

static int read_x942_domain(struct asn1 in, struct ncr_params *key)
{
	return read_group(in, key, ATTRS(X942_DOMAIN));
}

static int read_public(struct asn1 in, struct ncr_params *key)
{
	if (!asn1_read_attrs(&in, key, ATTRS(NCR_ATTR_PUBLIC)) || in.len)
		return malformed("public key");
	return 0;
}

static int read_private(struct asn1 in, struct ncr_params *key)
{
	if (!asn1_read_attrs(&in, key, ATTRS(NCR_ATTR_SECRET)) || in.len)
		return malformed("private key");
	return 0;
}

int dsa_read_traditional(struct asn1 in, struct ncr_params *key)
{
	unsigned long version;

	if (!asn1_read_last(in, ASN1_SEQUENCE, &in) || !asn1_read_small(&in, &version) || version ||
	    !asn1_read_attrs(&in, key, ATTRS(DSA_DOMAIN, NCR_ATTR_PUBLIC)))
		return malformed("DSA private key");
	return read_private(in, key);
}

static void write_domain(struct asn1_out *out, const struct ncr_params *key,
			 const enum ncr_attr *attrs)
{
	size_t start = out->len;

	asn1_write_attrs(out, key, attrs);
	asn1_wrap(out, ASN1_SEQUENCE, start);
}

static void write_dsa_domain(struct asn1_out *out, const struct ncr_params *key)
{
	write_domain(out, key, ATTRS(DSA_DOMAIN));
}

static void write_dh_domain(struct asn1_out *out, const struct ncr_params *key)
{
	write_domain(out, key, ATTRS(DH_DOMAIN));
}

static void write_x942_domain(struct asn1_out *out, const struct ncr_params *key)
{
	write_domain(out, key, ATTRS(X942_DOMAIN));
}

static void write_public(struct asn1_out *out, const struct ncr_params *key)
{
	asn1_write_attrs(out, key, ATTRS(NCR_ATTR_PUBLIC));
}

static void write_private(struct asn1_out *out, const struct ncr_params *key)
{
	asn1_write_attrs(out, key, ATTRS(NCR_ATTR_SECRET));
}

const struct family dsa_family = {
	read_dsa_domain, read_public, read_private, write_dsa_domain, write_public, write_private,
};

const struct family dh_family = {
	read_dh_domain, read_public, read_private, write_dh_domain, write_public, write_private,
};

const struct family x942_family = {
	read_x942_domain, read_public, read_private, write_x942_domain, write_public, write_private,
};
