// SPDX-License-Identifier: LGPL-2.1-or-later
/* Ed25519 and X25519 keys: RFC 8410. */
#include "family.h"

#define KEY_SIZE 32

static int read_parameters(struct asn1 in, struct ncr_params *key __attribute__((unused)))
{
	/* There are none, but early writers put NULL. */
	return !in.len || asn1_read_last(in, ASN1_NULL, NULL) ? 0 : malformed("key's algorithm");
}

static int read_public(struct asn1 in, struct ncr_params *key)
{
	if (in.len != KEY_SIZE)
		return malformed("public key");
	ncr_params_set(key, NCR_ATTR_PUBLIC, in.data, in.len);
	return 0;
}

static int read_private(struct asn1 in, struct ncr_params *key)
{
	if (!asn1_read_last(in, ASN1_OCTET_STRING, &in) || in.len != KEY_SIZE)
		return malformed("private key");
	ncr_params_set(key, NCR_ATTR_SECRET, in.data, in.len);
	return 0;
}

static void write_public(struct asn1_out *out, const struct ncr_params *key)
{
	asn1_write_fixed(out, key, NCR_ATTR_PUBLIC, KEY_SIZE);
}

static void write_private(struct asn1_out *out, const struct ncr_params *key)
{
	size_t start = out->len;

	asn1_write_fixed(out, key, NCR_ATTR_SECRET, KEY_SIZE);
	asn1_wrap(out, ASN1_OCTET_STRING, start);
}

const struct family curve25519_family = {
	read_parameters, read_public, read_private, NULL, write_public, write_private,
};
