// SPDX-License-Identifier: GPL-2.0-or-later
/* Recognises a structure by its shape: PEM labels are too often wrong to go by. */
#include <ncr/der.h>

#include "asn1.h"
#include "parser.h"
#include "pbe.h"

#define SHAPE_ITEMS 3

static int explain_decoding(struct parser *parser, int err, const char *what)
{
	if (err == -ENOPKG)
		return parser_fail(parser, ENOPKG, "holds a key of an unsupported type: %s",
				   ncr_error());
	if (err == -EDOM)
		return parser_fail(parser, EBADMSG, "holds an inconsistent key: %s", ncr_error());
	return err == -ENOMEM ? err : parser_damaged(parser, what);
}

static int read_private(struct parser *parser, const struct asn1_item *item)
{
	struct ncr_params *key;
	int err = ncr_der_decode_private(item->whole.data, item->whole.len, &key);

	return err ? explain_decoding(parser, err, "private key") : parser_add_private(parser, key);
}

static int read_encrypted(struct parser *parser, const struct asn1_item *item)
{
	struct bytes body = item->body, data;
	struct asn1_typed algorithm;
	struct asn1_item key;
	int err;

	if (!asn1_take_typed(&body, &algorithm) ||
	    !asn1_take_string(&body, ASN1_OCTET_STRING, &parser->file->pool, &data))
		return parser_damaged(parser, "encrypted key");
	err = pbe_decrypt(parser, &algorithm, &data);
	if (err)
		return err;
	return asn1_next(&data, &key) ? read_private(parser, &key) : -EKEYREJECTED;
}

static int read_public(struct parser *parser, const struct asn1_item *item)
{
	struct ncr_params *key;
	int err = ncr_der_decode_public(item->whole.data, item->whole.len, &key);

	return err ? explain_decoding(parser, err, "public key") : parser_add_public(parser, key);
}

static int read_rsa_public(struct parser *parser, const struct asn1_item *item)
{
	struct bytes body = item->body, n, e;
	struct ncr_params *key;

	if (!asn1_take(&body, ASN1_INTEGER, &n) || !asn1_take(&body, ASN1_INTEGER, &e))
		return parser_damaged(parser, "public key");
	key = ncr_params_new();
	if (!key)
		return -ENOMEM;
	ncr_params_set_u32(key, NCR_ATTR_TYPE, NCR_TYPE_RSA);
	ncr_params_set(key, NCR_ATTR_RSA_N, n.data, n.len);
	ncr_params_set(key, NCR_ATTR_RSA_E, e.data, e.len);
	return parser_add_public(parser, key);
}

static int read_signed(struct parser *parser, const struct asn1_item *item)
{
	const uint8_t *key;

	if (ncr_der_cert_field(item->whole.data, item->whole.len, NCR_CERT_PUBLIC_KEY, &key) > 0)
		return parser_add_cert(parser, item->whole);
	return parser_fail(parser, EBADMSG,
			   "holds a damaged certificate, a certificate request or a revocation "
			   "list; give the certificate");
}

/* A hostile container could otherwise hold another where a key belongs, and so on without end. */
static int read_container(struct parser *parser, const struct asn1_item *item)
{
	int err;

	if (parser->in_container)
		return parser_damaged(parser, "key or certificate");
	parser->in_container = true;
	err = (*item->body.data == ASN1_OID ? pkcs7_read : pkcs12_read)(parser, item->body);
	parser->in_container = false;
	return err;
}

/* The tags of a SEQUENCE's first items, with zero for one that is not there. */
static const struct {
	uint8_t tags[SHAPE_ITEMS];
	int (*read)(struct parser *parser, const struct asn1_item *item);
} shapes[] = {
	{ { ASN1_INTEGER, ASN1_SEQUENCE }, read_container },
	{ { ASN1_INTEGER, ASN1_SEQUENCE, ASN1_SEQUENCE }, read_container },
	{ { ASN1_INTEGER, ASN1_INTEGER }, read_rsa_public },
	{ { ASN1_SEQUENCE, ASN1_OCTET_STRING }, read_encrypted },
	{ { ASN1_SEQUENCE, ASN1_OCTET_STRING | ASN1_CONSTRUCTED }, read_encrypted },
	{ { ASN1_SEQUENCE, ASN1_BIT_STRING }, read_public },
	{ { ASN1_SEQUENCE, ASN1_SEQUENCE, ASN1_BIT_STRING }, read_signed },
	{ { ASN1_OID, ASN1_CONTEXT_0 }, read_container },
};

int der_read(struct parser *parser, struct bytes der, const char *what)
{
	uint8_t tags[SHAPE_ITEMS] = { 0 };
	struct asn1_item item, inner;
	struct bytes body;

	if (!asn1_next(&der, &item) || item.tag != ASN1_SEQUENCE)
		return parser_damaged(parser, what);
	body = item.body;
	for (size_t i = 0; i < SHAPE_ITEMS && body.len; i++) {
		if (!asn1_next(&body, &inner))
			return parser_damaged(parser, what);
		tags[i] = inner.tag;
	}
	for_each_row(shape, shapes)
		if (!memcmp(shape->tags, tags, sizeof(tags)))
			return shape->read(parser, &item);
	return tags[0] == ASN1_INTEGER ? read_private(parser, &item) : parser_damaged(parser, what);
}
