// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>
#include <unicase.h>
#include <uniconv.h>
#include <unictype.h>
#include <uninorm.h>

#include "asn1.h"
#include "dn.h"

/* The attributes of one RDN may come in any order, so comparing them takes quadratic time. */
#define MAX_RDN_ATTRIBUTES 16

static const struct {
	uint8_t tag;
	const char *charset;
} string_types[] = {
	{ 0x0c, "UTF-8" },	/* UTF8String */
	{ 0x13, "UTF-8" },	/* PrintableString */
	{ 0x14, "ISO-8859-1" },	/* TeletexString, as CAs use it */
	{ 0x16, "UTF-8" },	/* IA5String */
	{ 0x1a, "UTF-8" },	/* VisibleString */
	{ 0x1c, "UCS-4BE" },	/* UniversalString */
	{ 0x1e, "UCS-2BE" },	/* BMPString */
};

struct attribute {
	struct bytes type;
	struct asn1_item value;
	uint32_t *text;		/* prepared for comparing; NULL unless the value is a string */
	size_t len;
};

struct rdn {
	struct attribute at[MAX_RDN_ATTRIBUTES];
	size_t count;
};

/* Drops what cannot be seen, and leaves one space between words. */
static size_t dn_squeeze(uint32_t *text, size_t len)
{
	size_t kept = 0;

	for (size_t i = 0; i < len; i++) {
		if (uc_is_property_white_space(text[i])) {
			if (kept && text[kept - 1] != ' ')
				text[kept++] = ' ';
		} else if (!uc_is_property_default_ignorable_code_point(text[i]) &&
			   !uc_is_property_iso_control(text[i])) {
			text[kept++] = text[i];
		}
	}
	return kept && text[kept - 1] == ' ' ? kept - 1 : kept;
}

/* RFC 4518's preparation of a string for caseIgnoreMatch. */
static void dn_prepare(struct attribute *attribute, const char *charset)
{
	struct bytes raw = attribute->value.body;
	size_t len = 0;
	uint32_t *text = u32_conv_from_encoding(charset, iconveh_error, (const char *)raw.data,
						raw.len, NULL, NULL, &len);

	if (text)
		attribute->text = u32_casefold(text, len, NULL, UNINORM_NFKC, NULL, &len);
	if (attribute->text)
		attribute->len = dn_squeeze(attribute->text, len);
	free(text);
}

static bool take_rdn(struct bytes *name, struct rdn *rdn)
{
	struct bytes set, pair;

	if (!asn1_take(name, ASN1_SET, &set))
		return false;
	while (set.len && rdn->count < MAX_RDN_ATTRIBUTES) {
		struct attribute *attribute = &rdn->at[rdn->count++];

		if (!asn1_take(&set, ASN1_SEQUENCE, &pair) ||
		    !asn1_take(&pair, ASN1_OID, &attribute->type) ||
		    !asn1_next(&pair, &attribute->value))
			return false;
		for_each_row(row, string_types)
			if (row->tag == attribute->value.tag)
				dn_prepare(attribute, row->charset);
	}
	return !set.len;
}

static void rdn_free(struct rdn *rdn)
{
	for (size_t i = 0; i < rdn->count; i++)
		free(rdn->at[i].text);
}

static bool attributes_equal(const struct attribute *a, const struct attribute *b)
{
	if (!bytes_equal(a->type, b->type))
		return false;
	if (!a->text || !b->text)
		return bytes_equal(a->value.whole, b->value.whole);
	return a->len == b->len && !memcmp(a->text, b->text, a->len * sizeof(*a->text));
}

static bool rdn_contains(const struct rdn *whole, const struct rdn *part)
{
	for (size_t i = 0; i < part->count; i++) {
		bool found = false;

		for (size_t j = 0; j < whole->count && !found; j++)
			found = attributes_equal(&part->at[i], &whole->at[j]);
		if (!found)
			return false;
	}
	return true;
}

static bool take_equal_rdns(struct bytes *a, struct bytes *b)
{
	struct rdn x = { 0 }, y = { 0 };
	bool equal = take_rdn(a, &x) && take_rdn(b, &y) && x.count == y.count &&
		     rdn_contains(&x, &y) && rdn_contains(&y, &x);

	rdn_free(&x);
	rdn_free(&y);
	return equal;
}

bool dn_equal(struct bytes a, struct bytes b)
{
	struct bytes x, y;

	if (bytes_equal(a, b))
		return true;
	if (!asn1_take(&a, ASN1_SEQUENCE, &x) || !asn1_take(&b, ASN1_SEQUENCE, &y))
		return false;
	while (x.len || y.len)
		if (!take_equal_rdns(&x, &y))
			return false;
	return true;
}
