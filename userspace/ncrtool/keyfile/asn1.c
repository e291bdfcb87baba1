// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <stdio.h>

#include "asn1.h"

#define LONG_TAG	0x1f
#define LONG_LENGTH	0x80
#define INDEFINITE	SIZE_MAX

static bool take_head(struct bytes *in, uint8_t *tag, size_t *len)
{
	size_t digits;

	if (in->len < 2)
		return false;
	*tag = in->data[0];
	*len = bytes_take(in, 2).data[1];
	if ((*tag & LONG_TAG) == LONG_TAG)
		return false;
	if (*len == LONG_LENGTH) {
		*len = INDEFINITE;
		return *tag & ASN1_CONSTRUCTED;
	}
	if (*len > LONG_LENGTH) {
		digits = *len - LONG_LENGTH;
		if (digits > sizeof(uint32_t) || digits > in->len)
			return false;
		for (*len = 0; digits; digits--)
			*len = *len << 8 | *bytes_take(in, 1).data;
	}
	return *len <= in->len;
}

/* Skips past the two zero bytes that end an item of indefinite length. */
static bool skip_to_end(struct bytes *in)
{
	for (size_t depth = 1; depth;) {
		uint8_t tag;
		size_t len;

		if (!take_head(in, &tag, &len) || (!tag && len))
			return false;
		if (len == INDEFINITE)
			depth++;
		else if (!tag)
			depth--;
		else
			bytes_take(in, len);
	}
	return true;
}

bool asn1_next(struct bytes *in, struct asn1_item *item)
{
	struct bytes rest = *in;
	size_t len;

	if (!take_head(&rest, &item->tag, &len))
		return false;
	if (len == INDEFINITE) {
		item->body = rest;
		if (!skip_to_end(&rest))
			return false;
		item->body.len -= rest.len + 2;
	} else {
		item->body = bytes_take(&rest, len);
	}
	item->whole = bytes_take(in, in->len - rest.len);
	return true;
}

bool asn1_take(struct bytes *in, uint8_t tag, struct bytes *body)
{
	struct asn1_item item;

	if (!in->len || *in->data != tag || !asn1_next(in, &item))
		return false;
	*body = item.body;
	return true;
}

bool asn1_take_number(struct bytes *in, uint64_t *number)
{
	struct bytes digits;

	if (!asn1_take(in, ASN1_INTEGER, &digits) || !digits.len)
		return false;
	*number = UINT64_MAX;
	if (*digits.data & 0x80 || magnitude(digits).len > sizeof(*number))
		return true;
	for (*number = 0; digits.len;)
		*number = *number << 8 | *bytes_take(&digits, 1).data;
	return true;
}

bool asn1_split_typed(struct bytes body, struct asn1_typed *typed)
{
	size_t len = 0, room = sizeof(typed->oid);
	struct bytes oid;
	uint64_t arc = 0;

	if (!asn1_take(&body, ASN1_OID, &oid) || !oid.len || oid.data[oid.len - 1] & 0x80)
		return false;
	for (size_t i = 0; i < oid.len && len < room; i++) {
		arc = arc << 7 | (oid.data[i] & 0x7f);
		if (oid.data[i] & 0x80)
			continue;
		/* The first number holds two arcs. */
		if (!len) {
			uint64_t top = arc < 80 ? arc / 40 : 2;

			len = snprintf(typed->oid, room, "%" PRIu64, top);
			arc -= 40 * top;
		}
		len += snprintf(typed->oid + len, room - len, ".%" PRIu64, arc);
		arc = 0;
	}
	typed->rest = body;
	return true;
}

bool asn1_take_typed(struct bytes *in, struct asn1_typed *typed)
{
	struct bytes body;

	return asn1_take(in, ASN1_SEQUENCE, &body) && asn1_split_typed(body, typed);
}

bool asn1_take_string(struct bytes *in, uint8_t tag, struct pool *pool, struct bytes *string)
{
	struct bytes pieces;
	uint8_t *out;

	if (asn1_take(in, tag, string))
		return true;
	if (!asn1_take(in, tag | ASN1_CONSTRUCTED, &pieces))
		return false;
	out = pool_alloc(pool, pieces.len);
	*string = bytes_of(out, 0);
	/* Pieces may have pieces, whose heads and ends carry no data. */
	while (out && pieces.len) {
		size_t len;

		if (!take_head(&pieces, &tag, &len))
			return false;
		if (tag == ASN1_OCTET_STRING) {
			memcpy(out + string->len, bytes_take(&pieces, len).data, len);
			string->len += len;
		} else if (tag ? tag != (ASN1_OCTET_STRING | ASN1_CONSTRUCTED) : len) {
			return false;
		}
	}
	return out;
}
