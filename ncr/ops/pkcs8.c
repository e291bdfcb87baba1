// SPDX-License-Identifier: GPL-2.0-only
/*
 * PKCS#8 (RFC 5958), in which other products wrap private keys. This only finds the components:
 * importing them checks their values. The kernel's own parser gives no more than RSA's blob.
 */

#include <linux/asn1.h>

#include "pkcs8.h"

#define SEQUENCE	(ASN1_CONS_BIT | ASN1_SEQ)
#define LONG_FORM	0x80

/* Takes an item with @tag off the front of @in. */
static bool der_take(struct ncr_bytes *in, u8 tag, struct ncr_bytes *body)
{
	size_t at = 2, len, digits;

	if (in->len < at || in->data[0] != tag)
		return false;
	len = in->data[1];
	if (len & LONG_FORM) {
		digits = len & ~LONG_FORM;
		if (!digits || digits > 2 || digits > in->len - at)
			return false;
		for (len = 0; digits; digits--)
			len = len << 8 | in->data[at++];
	}
	if (len > in->len - at)
		return false;
	*body = (struct ncr_bytes){ in->data + at, len };
	*in = (struct ncr_bytes){ body->data + len, in->len - at - len };
	return true;
}

/* A SEQUENCE that starts with a version. */
static bool der_take_versioned(struct ncr_bytes in, struct ncr_bytes *body)
{
	struct ncr_bytes version;

	return der_take(&in, SEQUENCE, body) && der_take(body, ASN1_INT, &version);
}

static bool take_component(struct ncr_bytes *in, u8 tag, enum ncr_attr attr,
			   struct ncr_stream *attrs)
{
	struct ncr_bytes value;

	if (!der_take(in, tag, &value) ||
	    nla_total_size(value.len) > sizeof(attrs->data) - attrs->len)
		return false;
	ncr_stream_put(attrs, attr, value.data, value.len);
	return true;
}

/* RFC 8017 has them in the order of the attributes. A third prime would follow. */
static bool read_rsa(struct ncr_bytes in, struct ncr_stream *attrs)
{
	struct ncr_bytes body;
	enum ncr_attr attr;

	if (!der_take_versioned(in, &body))
		return false;
	for (attr = NCR_ATTR_RSA_N; attr <= NCR_ATTR_RSA_QINV; attr++) {
		if (!take_component(&body, ASN1_INT, attr, attrs))
			return false;
	}
	return !body.len;
}

/* RFC 5915 */
static bool read_ec(struct ncr_bytes in, struct ncr_stream *attrs)
{
	struct ncr_bytes body;

	return der_take_versioned(in, &body) &&
	       take_component(&body, ASN1_OTS, NCR_ATTR_SECRET, attrs);
}

/* RFC 8410 */
static bool read_25519(struct ncr_bytes in, struct ncr_stream *attrs)
{
	return take_component(&in, ASN1_OTS, NCR_ATTR_SECRET, attrs);
}

#define KIND(type, read, algorithm)	{ NCR_TYPE_##type, read, algorithm, sizeof(algorithm) - 1 }
#define EC_PUBLIC_KEY			"\x06\x07\x2a\x86\x48\xce\x3d\x02\x01"

static const struct kind {
	enum ncr_type type;
	bool (*read)(struct ncr_bytes in, struct ncr_stream *attrs);
	const char *algorithm;		/* the body of its AlgorithmIdentifier */
	size_t len;
} kinds[] = {
	KIND(RSA,	read_rsa,	"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01\x05\x00"),
	KIND(EC_P256,	read_ec,	EC_PUBLIC_KEY "\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07"),
	KIND(EC_P384,	read_ec,	EC_PUBLIC_KEY "\x06\x05\x2b\x81\x04\x00\x22"),
	KIND(EC_P521,	read_ec,	EC_PUBLIC_KEY "\x06\x05\x2b\x81\x04\x00\x23"),
	KIND(X25519,	read_25519,	"\x06\x03\x2b\x65\x6e"),
	KIND(ED25519,	read_25519,	"\x06\x03\x2b\x65\x70"),
};

/* Appends the key's type and components. Padding may follow @der. -ENOPKG or -EBADMSG. */
int ncr_pkcs8_read(struct ncr_bytes der, struct ncr_stream *attrs)
{
	struct ncr_bytes body, algorithm, key;
	const struct kind *kind;

	if (!der_take_versioned(der, &body) || !der_take(&body, SEQUENCE, &algorithm) ||
	    !der_take(&body, ASN1_OTS, &key))
		return -EBADMSG;
	for (kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		if (algorithm.len != kind->len ||
		    memcmp(algorithm.data, kind->algorithm, kind->len))
			continue;
		ncr_stream_put_u32(attrs, NCR_ATTR_TYPE, kind->type);
		return kind->read(key, attrs) ? 0 : -EBADMSG;
	}
	return -ENOPKG;
}
