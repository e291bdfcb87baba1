// SPDX-License-Identifier: LGPL-2.1-or-later
/* The envelopes of a key: SubjectPublicKeyInfo (RFC 5280) and PKCS#8 (RFC 5958). */
#include <ncr/der.h>
#include <string.h>

#include "curve.h"
#include "family.h"
#include "params.h"

#define OID_NIST "2.16.840.1.101.3.4."
#define LATTICE(arcs, name, type) { OID_NIST arcs, name, &lattice_family, type, type, 0 }

/* A key is written by the first row that covers its type and whose marker it has. */
static const struct algorithm {
	const char *oid;
	const char *name;
	const struct family *family;	/* NULL if it is known only by name */
	enum ncr_type first, last;
	enum ncr_attr marker;
} algorithms[] = {
	{ "1.2.840.113549.1.1.10", "RSA-PSS", &rsa_pss_family, NCR_TYPE_RSA, NCR_TYPE_RSA,
	  NCR_ATTR_RSA_PSS },
	{ "1.2.840.113549.1.1.1", "RSA", &rsa_family, NCR_TYPE_RSA, NCR_TYPE_RSA, 0 },
	{ "1.2.840.10045.2.1", "EC", &ec_family, NCR_TYPE_EC_P256, NCR_TYPE_EC_P521, 0 },
	{ OID_ED25519, "Ed25519", &curve25519_family, NCR_TYPE_ED25519, NCR_TYPE_ED25519, 0 },
	{ OID_X25519, "X25519", &curve25519_family, NCR_TYPE_X25519, NCR_TYPE_X25519, 0 },
	{ "1.2.840.10040.4.1", "DSA", &dsa_family, NCR_TYPE_DSA, NCR_TYPE_DSA, 0 },
	{ "1.2.840.10046.2.1", "DH", &x942_family, NCR_TYPE_DH, NCR_TYPE_DH_MODP4096,
	  NCR_ATTR_DOMAIN_Q },
	{ "1.2.840.113549.1.3.1", "DH", &dh_family, NCR_TYPE_DH, NCR_TYPE_DH_MODP4096, 0 },
	LATTICE("3.17", "ML-DSA-44", NCR_TYPE_ML_DSA_44),
	LATTICE("3.18", "ML-DSA-65", NCR_TYPE_ML_DSA_65),
	LATTICE("3.19", "ML-DSA-87", NCR_TYPE_ML_DSA_87),
	LATTICE("4.2", "ML-KEM-768", NCR_TYPE_ML_KEM_768),
	LATTICE("4.3", "ML-KEM-1024", NCR_TYPE_ML_KEM_1024),
	{ OID_NIST "4.1", "ML-KEM-512", NULL, 0, 0, 0 },
	{ "1.3.101.111", "X448", NULL, 0, 0, 0 },
	{ "1.3.101.113", "Ed448", NULL, 0, 0, 0 },
};

#define for_each_algorithm(row) \
	for (const struct algorithm *(row) = algorithms; \
	     (row) < algorithms + ARRAY_SIZE(algorithms); (row)++)

static int read_algorithm(struct asn1 *in, struct ncr_params *key, const struct family **family)
{
	char oid[OID_TEXT_SIZE];
	const char *name = oid;
	struct asn1 algorithm;

	if (!asn1_read(in, ASN1_SEQUENCE, &algorithm) || !asn1_read_oid(&algorithm, oid))
		return malformed("key's algorithm");
	for_each_algorithm(row) {
		if (strcmp(row->oid, oid) != 0)
			continue;
		name = row->name;
		if (!row->family)
			break;
		*family = row->family;
		/* A curve is a type of its own, which only the parameters give. */
		if (row->family != &ec_family)
			ncr_params_set_u32(key, NCR_ATTR_TYPE, row->first);
		return row->family->read_parameters(algorithm, key);
	}
	return fail(ENOPKG, "keys of the algorithm %s are not supported", name);
}

static int read_key_info(struct asn1 in, struct ncr_params *key)
{
	const struct family *family;
	struct asn1 public;
	int ret;

	if (!asn1_read_last(in, ASN1_SEQUENCE, &in))
		return malformed("public key");
	ret = read_algorithm(&in, key, &family);
	if (ret)
		return ret;
	if (!asn1_read_bits(&in, ASN1_BIT_STRING, &public) || in.len)
		return malformed("public key");
	return family->read_public(public, key);
}

static int read_pkcs8(struct asn1 in, struct ncr_params *key)
{
	struct asn1 private, public = { };
	const struct family *family;
	unsigned long version;
	int ret;

	if (!asn1_read_last(in, ASN1_SEQUENCE, &in) || !asn1_read_small(&in, &version) ||
	    version > 1)
		return malformed("private key");
	ret = read_algorithm(&in, key, &family);
	if (ret)
		return ret;
	if (!asn1_read(&in, ASN1_OCTET_STRING, &private))
		return malformed("private key");
	asn1_read(&in, ASN1_CONTEXT_0, NULL);
	if ((in.len && !asn1_read_bits(&in, ASN1_IMPLICIT_1, &public)) || in.len)
		return malformed("private key");
	ret = family->read_private(private, key);
	return ret || !public.data ? ret : family->read_public(public, key);
}

static int read_rsa_public(struct asn1 in, struct ncr_params *key)
{
	ncr_params_set_u32(key, NCR_ATTR_TYPE, NCR_TYPE_RSA);
	return rsa_family.read_public(in, key);
}

static int read_rsa_private(struct asn1 in, struct ncr_params *key)
{
	ncr_params_set_u32(key, NCR_ATTR_TYPE, NCR_TYPE_RSA);
	return rsa_family.read_private(in, key);
}

static int read_dsa_private(struct asn1 in, struct ncr_params *key)
{
	ncr_params_set_u32(key, NCR_ATTR_TYPE, NCR_TYPE_DSA);
	return dsa_read_traditional(in, key);
}

static int read_sec1(struct asn1 in, struct ncr_params *key)
{
	return ec_family.read_private(in, key);
}

/*
 * What people have in files, told apart by the tags in the outer SEQUENCE:
 * 02 INTEGER, 03 BIT STRING, 04 OCTET STRING, 30 SEQUENCE. The first match wins.
 */
static const struct shape {
	const char *tags;
	const char *name;
	bool more;		/* other elements may follow */
	enum ncr_class class;
	int (*read)(struct asn1 in, struct ncr_params *key);
} shapes[] = {
	{ "\x02\x30\x04", "a private key", true, NCR_CLASS_PRIVATE, read_pkcs8 },
	{ "\x02\x04", "a private key", true, NCR_CLASS_PRIVATE, read_sec1 },
	{ "\x02\x02\x02\x02\x02\x02", "a private key", false, NCR_CLASS_PRIVATE, read_dsa_private },
	{ "\x02\x02\x02\x02\x02\x02", "a private key", true, NCR_CLASS_PRIVATE, read_rsa_private },
	{ "\x30\x03", "a public key", false, NCR_CLASS_PUBLIC, read_key_info },
	{ "\x02\x02", "a public key", false, NCR_CLASS_PUBLIC, read_rsa_public },
	{ "\x30\x04", "an encrypted private key", false, 0, NULL },
	{ "\x30\x30\x03", "a certificate or a request for one", false, 0, NULL },
	{ "\x02\x30", "a PKCS#12 file", true, 0, NULL },
};

static bool has_shape(struct asn1 in, const struct shape *shape)
{
	if (!asn1_read_last(in, ASN1_SEQUENCE, &in))
		return false;
	for (const char *tag = shape->tags; *tag; tag++) {
		if (!asn1_read(&in, *tag, NULL))
			return false;
	}
	return shape->more || !in.len;
}

static int read_key(struct asn1 in, enum ncr_class class, struct ncr_params *key)
{
	const char *wanted = class == NCR_CLASS_PUBLIC ? "public" : "private";

	for (const struct shape *shape = shapes; shape < shapes + ARRAY_SIZE(shapes); shape++) {
		if (!has_shape(in, shape))
			continue;
		if (shape->class == class)
			return shape->read(in, key);
		return fail(EBADMSG, "this is %s, where a plain %s key is needed", shape->name,
			    wanted);
	}
	return fail(EBADMSG, "the %s key is damaged, cut short or not DER", wanted);
}

static int key_decode(struct asn1 in, enum ncr_class class, struct ncr_params **out)
{
	struct ncr_params *key = ncr_params_new();

	return params_finish(key, params_check(key) ?: read_key(in, class, key), out);
}

int ncr_der_decode_public(const void *der, size_t len, struct ncr_params **key)
{
	return key_decode((struct asn1){ der, len }, NCR_CLASS_PUBLIC, key);
}

int ncr_der_decode_private(const void *der, size_t len, struct ncr_params **key)
{
	return key_decode((struct asn1){ der, len }, NCR_CLASS_PRIVATE, key);
}

/* Returns the key's family, or NULL with the error set. */
static const struct family *write_algorithm(struct asn1_out *out, const struct ncr_params *key)
{
	uint32_t type = ncr_params_get_u32(key, NCR_ATTR_TYPE);
	size_t start = out->len;

	out->error = params_check(key);
	if (out->error)
		return NULL;
	for_each_algorithm(row) {
		if (!row->family || type < row->first || type > row->last ||
		    (row->marker && !params_has(key, row->marker)))
			continue;
		asn1_write_oid(out, row->oid);
		if (row->family->write_parameters)
			row->family->write_parameters(out, key);
		asn1_wrap(out, ASN1_SEQUENCE, start);
		return row->family;
	}
	out->error = fail(ENOPKG, "the key is not one of a pair, and has no DER form");
	return NULL;
}

ssize_t ncr_der_encode_public(const struct ncr_params *key, uint8_t **der)
{
	const struct family *family;
	struct asn1_out out;

	asn1_start(&out);
	family = write_algorithm(&out, key);
	if (family) {
		size_t start = out.len;

		asn1_write_raw(&out, "", 1);
		family->write_public(&out, key);
		asn1_wrap(&out, ASN1_BIT_STRING, start);
		asn1_wrap(&out, ASN1_SEQUENCE, 0);
	}
	return asn1_finish(&out, der);
}

ssize_t ncr_der_encode_private(const struct ncr_params *key, uint8_t **der)
{
	const struct family *family;
	struct asn1_out out;

	asn1_start(&out);
	asn1_write_small(&out, 0);
	family = write_algorithm(&out, key);
	if (family) {
		size_t start = out.len;

		family->write_private(&out, key);
		asn1_wrap(&out, ASN1_OCTET_STRING, start);
		asn1_wrap(&out, ASN1_SEQUENCE, 0);
	}
	return asn1_finish(&out, der);
}
