// SPDX-License-Identifier: GPL-2.0-or-later
#include "asn1.h"

static bool take_head(struct bytes *in, struct ber_head *head)
{
	if (!ber_read_head(head, in->data, in->len))
		return false;
	bytes_take(in, head->size);
	return true;
}

/* Skips past the two zero bytes that end an item of indefinite length. */
static bool skip_to_end(struct bytes *in)
{
	for (size_t depth = 1; depth;) {
		struct ber_head head;

		if (!take_head(in, &head) || (!head.tag && head.len))
			return false;
		if (head.is_indefinite)
			depth++;
		else if (!head.tag)
			depth--;
		else
			bytes_take(in, head.len);
	}
	return true;
}

bool asn1_next(struct bytes *in, struct asn1_item *item)
{
	struct bytes rest = *in;
	struct ber_head head;

	if (!take_head(&rest, &head))
		return false;
	item->tag = head.tag;
	if (head.is_indefinite) {
		item->body = rest;
		if (!skip_to_end(&rest))
			return false;
		item->body.len -= rest.len + 2;
	} else {
		item->body = bytes_take(&rest, head.len);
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
	struct bytes oid;

	if (!asn1_take(&body, ASN1_OID, &oid) || !ber_print_oid(typed->oid, oid.data, oid.len))
		return false;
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
		struct ber_head head;

		if (!take_head(&pieces, &head))
			return false;
		if (head.tag == ASN1_OCTET_STRING) {
			memcpy(out + string->len, bytes_take(&pieces, head.len).data, head.len);
			string->len += head.len;
		} else if (head.tag ? head.tag != (ASN1_OCTET_STRING | ASN1_CONSTRUCTED) :
				      head.len) {
			return false;
		}
	}
	return out;
}
