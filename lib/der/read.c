// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reading DER in place: nothing is copied, and nothing recurses. */
#include <string.h>

#include "asn1.h"
#include "secret.h"

static void read_skip(struct asn1 *in, size_t len)
{
	in->data += len;
	in->len -= len;
}

bool asn1_read(struct asn1 *in, enum asn1_tag tag, struct asn1 *content)
{
	struct ber_head head;

	if (!ber_read_head(&head, in->data, in->len) || head.tag != tag || !head.is_der)
		return false;
	read_skip(in, head.size + head.len);
	if (content)
		*content = (struct asn1){ in->data - head.len, head.len };
	return true;
}

bool asn1_read_last(struct asn1 in, enum asn1_tag tag, struct asn1 *content)
{
	return asn1_read(&in, tag, content) && !in.len;
}

struct asn1 asn1_strip_zeros(struct asn1 number)
{
	while (number.len && !number.data[0])
		read_skip(&number, 1);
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
	read_skip(number, 1);
	return number->data[0] & 0x80;
}

bool asn1_read_small(struct asn1 *in, unsigned long *value)
{
	struct asn1 number;

	if (!asn1_read_number(in, &number) || number.len >= sizeof(uint32_t))
		return false;
	for (*value = 0; number.len; read_skip(&number, 1))
		*value = *value << 8 | number.data[0];
	return true;
}

bool asn1_read_bits(struct asn1 *in, enum asn1_tag tag, struct asn1 *bytes)
{
	if (!asn1_read(in, tag, bytes) || !bytes->len || bytes->data[0])
		return false;
	read_skip(bytes, 1);
	return true;
}

bool asn1_read_oid(struct asn1 *in, char dotted[OID_TEXT_SIZE])
{
	struct asn1 oid;

	return asn1_read(in, ASN1_OID, &oid) && ber_print_oid(dotted, oid.data, oid.len) &&
	       strcmp(dotted, OID_TOO_LARGE) != 0;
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
