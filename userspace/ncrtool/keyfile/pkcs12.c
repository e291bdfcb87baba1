// SPDX-License-Identifier: GPL-2.0-or-later
/* PKCS#12 (RFC 7292), and the PKCS#7 containers that it and .p7b files are made of. */
#include "common/text.h"
#include "kdf.h"
#include "pbe.h"

#define OID_DATA	"1.2.840.113549.1.7.1"
#define OID_SIGNED	"1.2.840.113549.1.7.2"
#define OID_ENCRYPTED	"1.2.840.113549.1.7.6"
#define OID_PBMAC1	"1.2.840.113549.1.5.14"
#define OID_ALIAS	"1.2.840.113549.1.9.20"
#define OID_X509	"1.2.840.113549.1.9.22.1"
#define OID_KEY_BAG	"1.2.840.113549.1.12.10.1.1"
#define OID_SHROUDED	"1.2.840.113549.1.12.10.1.2"
#define OID_CERT_BAG	"1.2.840.113549.1.12.10.1.3"
#define OID_CRL_BAG	"1.2.840.113549.1.12.10.1.4"

#define BMP_STRING	0x1e
#define UTF_16_MARK	"\xfe\xff"
#define PFX_VERSION	3
#define WHAT		"PKCS#12 structure"

/* A ContentInfo, a bag and a CertBag all have a type and then, tagged [0], a value. */
static bool take_value(struct bytes *in, struct asn1_typed *typed, struct bytes *value)
{
	return asn1_take_typed(in, typed) && asn1_take(&typed->rest, ASN1_CONTEXT_0, value);
}

static bool take_octets(struct parser *parser, struct bytes *in, struct bytes *octets)
{
	return asn1_take_string(in, ASN1_OCTET_STRING, &parser->file->pool, octets);
}

static int read_cert_bag(struct parser *parser, struct bytes bag)
{
	struct asn1_typed type;
	struct bytes value, cert;

	if (!take_value(&bag, &type, &value))
		return parser_damaged(parser, WHAT);
	if (strcmp(type.oid, OID_X509) != 0)
		return 0;
	if (!take_octets(parser, &value, &cert))
		return parser_damaged(parser, WHAT);
	return der_read(parser, cert, "certificate");
}

static const char *alias_among(struct parser *parser, struct bytes rest)
{
	struct bytes attributes = { 0 }, values, name;
	struct asn1_typed attribute;
	uint8_t *marked;

	asn1_take(&rest, ASN1_SET, &attributes);
	while (asn1_take_typed(&attributes, &attribute)) {
		if (strcmp(attribute.oid, OID_ALIAS) != 0 ||
		    !asn1_take(&attribute.rest, ASN1_SET, &values) ||
		    !asn1_take(&values, BMP_STRING, &name))
			continue;
		marked = parser_alloc(parser, strlen(UTF_16_MARK) + name.len);
		if (!marked)
			break;
		memcpy(mempcpy(marked, UTF_16_MARK, strlen(UTF_16_MARK)), name.data, name.len);
		return text_decode(&parser->file->pool,
				   bytes_of(marked, strlen(UTF_16_MARK) + name.len));
	}
	return NULL;
}

static int read_bag(struct parser *parser, const struct asn1_typed *bag, struct bytes value)
{
	const char *oid = bag->oid;

	parser->alias = alias_among(parser, bag->rest);
	if (!strcmp(oid, OID_KEY_BAG) || !strcmp(oid, OID_SHROUDED))
		return der_read(parser, value, "private key");
	if (!strcmp(oid, OID_CERT_BAG))
		return read_cert_bag(parser, value);
	parser->file->has_more |= strcmp(oid, OID_CRL_BAG) != 0;
	parser->bystander = "a PKCS#12 secret or revocation list";
	return 0;
}

static int read_bags(struct parser *parser, struct bytes contents)
{
	struct bytes bags, value;
	struct asn1_typed bag;
	int err = 0;

	if (!asn1_take(&contents, ASN1_SEQUENCE, &bags))
		return parser_damaged(parser, WHAT);
	while (!err && bags.len)
		err = take_value(&bags, &bag, &value) ? read_bag(parser, &bag, value) :
							parser_damaged(parser, WHAT);
	return err;
}

static int read_encrypted_bags(struct parser *parser, struct bytes value)
{
	struct asn1_typed content, algorithm;
	struct bytes body, data;
	uint64_t version;

	if (!asn1_take(&value, ASN1_SEQUENCE, &body) || !asn1_take_number(&body, &version) ||
	    !asn1_take_typed(&body, &content) || !asn1_take_typed(&content.rest, &algorithm) ||
	    !asn1_take_string(&content.rest, ASN1_IMPLICIT_0, &parser->file->pool, &data))
		return parser_damaged(parser, WHAT);
	return pbe_decrypt(parser, &algorithm, &data) ?: read_bags(parser, data);
}

static int needs_other_key(struct parser *parser, const char *oid)
{
	return parser_fail(parser, ENOPKG, "uses the unsupported PKCS#12 protection %.64s; "
			   "export it again with a password", oid);
}

static int take_safe(struct parser *parser, struct bytes *safes)
{
	struct bytes value, contents;
	struct asn1_typed safe;

	if (!take_value(safes, &safe, &value))
		return parser_damaged(parser, WHAT);
	if (!strcmp(safe.oid, OID_ENCRYPTED))
		return read_encrypted_bags(parser, value);
	if (strcmp(safe.oid, OID_DATA) != 0)
		return needs_other_key(parser, safe.oid);
	return take_octets(parser, &value, &contents) ? read_bags(parser, contents) :
							parser_damaged(parser, WHAT);
}

static int check_mac(struct parser *parser, struct bytes rest, struct bytes data)
{
	struct kdf kdf = { .iterations = 1 };
	struct bytes body, digest_info, mac;
	struct asn1_typed algorithm;

	if (!asn1_take(&rest, ASN1_SEQUENCE, &body) ||
	    !asn1_take(&body, ASN1_SEQUENCE, &digest_info) ||
	    !asn1_take_typed(&digest_info, &algorithm) ||
	    !asn1_take(&digest_info, ASN1_OCTET_STRING, &mac) ||
	    !asn1_take(&body, ASN1_OCTET_STRING, &kdf.salt))
		return parser_damaged(parser, WHAT);
	if (!strcmp(algorithm.oid, OID_PBMAC1))
		return pbe_check_pbmac1(parser, algorithm.rest, data, mac);
	asn1_take_number(&body, &kdf.iterations);
	kdf.hash = kdf_hash(algorithm.oid);
	if (!kdf.hash)
		return parser_unsupported(parser, "PKCS#12 MAC", algorithm.oid);
	return kdf_check_mac(parser, &kdf, data, mac);
}

int pkcs12_read(struct parser *parser, struct bytes body)
{
	struct bytes value, data, safes;
	struct asn1_typed content;
	uint64_t version;
	int err;

	if (!asn1_take_number(&body, &version) || version != PFX_VERSION ||
	    !take_value(&body, &content, &value))
		return parser_damaged(parser, "private key or PKCS#12 structure");
	if (strcmp(content.oid, OID_DATA) != 0)
		return needs_other_key(parser, content.oid);
	if (!take_octets(parser, &value, &data))
		return parser_damaged(parser, WHAT);
	err = body.len ? check_mac(parser, body, data) : 0;
	if (err)
		return err;

	if (!asn1_take(&data, ASN1_SEQUENCE, &safes))
		return parser_damaged(parser, WHAT);
	while (!err && safes.len)
		err = take_safe(parser, &safes);
	if (err == -EKEYREJECTED && body.len && parser->password.len)
		return parser_fail(parser, ENOPKG, "has a second password for its contents; "
				   "export it again with a single one");
	return err;
}

int pkcs7_read(struct parser *parser, struct bytes body)
{
	struct bytes value, signed_data, skipped, certs = { 0 };
	struct asn1_typed content;
	struct asn1_item cert;
	int err = 0;

	if (!asn1_split_typed(body, &content) || strcmp(content.oid, OID_SIGNED) != 0 ||
	    !asn1_take(&content.rest, ASN1_CONTEXT_0, &value) ||
	    !asn1_take(&value, ASN1_SEQUENCE, &signed_data) ||
	    !asn1_take(&signed_data, ASN1_INTEGER, &skipped) ||
	    !asn1_take(&signed_data, ASN1_SET, &skipped) ||
	    !asn1_take(&signed_data, ASN1_SEQUENCE, &skipped))
		return parser_damaged(parser, "PKCS#7 bundle of certificates");
	parser->bystander = "a PKCS#7 message";
	asn1_take(&signed_data, ASN1_CONTEXT_0, &certs);
	while (!err && certs.len)
		err = asn1_next(&certs, &cert) ? der_read(parser, cert.whole, "certificate") :
						 parser_damaged(parser, "certificate");
	return err;
}
