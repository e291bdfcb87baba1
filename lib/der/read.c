// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reading DER in place: nothing is copied, and nothing recurses. */
#include <stdio.h>
#include <tomcrypt.h>

#include "asn1.h"
#include "secret.h"

static void skip(struct asn1 *in, size_t len)
{
	in->data += len;
	in->len -= len;
}

bool asn1_read(struct asn1 *in, enum asn1_tag tag, struct asn1 *content)
{
	size_t head = 2, len;
	unsigned long shortest;

	if (in->len < head || in->data[0] != tag)
		return false;
	len = in->data[1];
	if (len & 0x80) {
		head += len & 0x7f;
		if (head > in->len || head > 2 + sizeof(uint32_t))
			return false;
		len = 0;
		for (size_t i = 2; i < head; i++)
			len = len << 8 | in->data[i];
	}
	/* 0x80 is BER's indefinite length, and DER allows only the shortest form. */
	if (in->data[1] == 0x80 || len > in->len - head ||
	    der_length_octet_string(len, &shortest) != CRYPT_OK || shortest != head + len)
		return false;
	skip(in, head + len);
	if (content)
		*content = (struct asn1){ in->data - len, len };
	return true;
}

bool asn1_read_last(struct asn1 in, enum asn1_tag tag, struct asn1 *content)
{
	return asn1_read(&in, tag, content) && !in.len;
}

struct asn1 asn1_strip_zeros(struct asn1 number)
{
	while (number.len && !number.data[0])
		skip(&number, 1);
	return number;
}

bool asn1_pad(struct asn1 number, uint8_t *out, size_t len)
{
	number = asn1_strip_zeros(number);
	if (number.len > len)
		return false;
	memset(out, 0, len - number.len);
	secret_copy(out + len - number.len, number.data, number.len);
	return true;
}

bool asn1_read_number(struct asn1 *in, struct asn1 *number)
{
	if (!asn1_read(in, ASN1_INTEGER, number) || !number->len || number->data[0] & 0x80)
		return false;
	if (number->len == 1 || number->data[0])
		return true;
	skip(number, 1);
	return number->data[0] & 0x80;
}

bool asn1_read_small(struct asn1 *in, unsigned long *value)
{
	const uint8_t *start = in->data;
	struct asn1 number;

	return asn1_read_number(in, &number) && number.len < sizeof(uint32_t) &&
	       der_decode_short_integer(start, in->data - start, value) == CRYPT_OK;
}

bool asn1_read_bits(struct asn1 *in, enum asn1_tag tag, struct asn1 *bytes)
{
	if (!asn1_read(in, tag, bytes) || !bytes->len || bytes->data[0])
		return false;
	skip(bytes, 1);
	return true;
}

bool asn1_read_oid(struct asn1 *in, char dotted[OID_TEXT_SIZE])
{
	unsigned long arcs[OID_MAX_ARCS], count = OID_MAX_ARCS, len;
	const uint8_t *start = in->data;
	size_t used = 0;

	if (!asn1_read(in, ASN1_OID, NULL) ||
	    der_decode_object_identifier(start, in->data - start, arcs, &count) != CRYPT_OK ||
	    der_length_object_identifier(arcs, count, &len) != CRYPT_OK ||
	    len != (size_t)(in->data - start))
		return false;
	for (size_t i = 0; i < count; i++)
		used += snprintf(dotted + used, OID_TEXT_SIZE - used, i ? ".%lu" : "%lu", arcs[i]);
	return true;
}

bool asn1_read_attrs(struct asn1 *in, struct ncr_params *key, const enum ncr_attr *attrs)
{
	struct asn1 number;

	for (; *attrs; attrs++) {
		if (!asn1_read_number(in, &number))
			return false;
		ncr_params_set(key, *attrs, number.data, number.len);
	}
	return true;
}
