// SPDX-License-Identifier: LGPL-2.1-or-later
/* Writing DER from the inside out: an element's content first, then its head. */
#include <tomcrypt.h>

#include "asn1.h"
#include "error.h"
#include "secret.h"

void asn1_start(struct asn1_out *out)
{
	out->error = 0;
	out->len = 0;
}

static void write_overflow(struct asn1_out *out)
{
	if (!out->error)
		out->error = fail(E2BIG, "the key is too large to encode");
}

/* Accounts for what one of libtomcrypt's encoders wrote at the end. */
static void write_advance(struct asn1_out *out, int status, const unsigned long *len)
{
	if (status == CRYPT_OK)
		out->len += *len;
	else
		write_overflow(out);
}

void asn1_write_raw(struct asn1_out *out, const void *data, size_t len)
{
	if (len > sizeof(out->data) - out->len) {
		write_overflow(out);
		return;
	}
	secret_copy(out->data + out->len, data, len);
	out->len += len;
}

void asn1_wrap(struct asn1_out *out, enum asn1_tag tag, size_t start)
{
	unsigned long room = sizeof(out->data) - start;
	uint8_t content[sizeof(out->data)];
	size_t len = out->len - start;

	secret_copy(content, out->data + start, len);
	if (der_encode_octet_string(content, len, out->data + start, &room) == CRYPT_OK) {
		out->data[start] = tag;
		out->len = start + room;
	} else {
		write_overflow(out);
	}
	explicit_bzero(content, len);
}

void asn1_write_number(struct asn1_out *out, struct asn1 number)
{
	size_t start = out->len;

	number = asn1_strip_zeros(number);
	if (!number.len || number.data[0] & 0x80)
		asn1_write_raw(out, "", 1);
	asn1_write_raw(out, number.data, number.len);
	asn1_wrap(out, ASN1_INTEGER, start);
}

void asn1_write_small(struct asn1_out *out, unsigned long value)
{
	unsigned long room = sizeof(out->data) - out->len;

	write_advance(out, der_encode_short_integer(value, out->data + out->len, &room), &room);
}

void asn1_write_oid(struct asn1_out *out, const char *dotted)
{
	unsigned long arcs[OID_MAX_ARCS], count = 0, room = sizeof(out->data) - out->len;
	char *end;

	do {
		arcs[count++] = strtoul(dotted, &end, 10);
		dotted = end + 1;
	} while (*end);
	write_advance(out, der_encode_object_identifier(arcs, count, out->data + out->len, &room),
		      &room);
}

struct asn1 asn1_require(struct asn1_out *out, const struct ncr_params *key, enum ncr_attr attr)
{
	struct asn1 value;

	value.data = ncr_params_get(key, attr, &value.len);
	if (!value.data && !out->error)
		out->error = fail(ENODATA, "the key lacks a component (attribute %d)", attr);
	return value;
}

void asn1_write_fixed(struct asn1_out *out, const struct ncr_params *key, enum ncr_attr attr,
		      size_t len)
{
	struct asn1 value = asn1_require(out, key, attr);

	if (!out->error && value.len != len)
		out->error = fail(EDOM, "the key has %zu bytes, not %zu", value.len, len);
	asn1_write_raw(out, value.data, value.len);
}

void asn1_write_attrs(struct asn1_out *out, const struct ncr_params *key,
		      const enum ncr_attr *attrs)
{
	for (; *attrs; attrs++)
		asn1_write_number(out, asn1_require(out, key, *attrs));
}

ssize_t asn1_finish(struct asn1_out *out, uint8_t **der)
{
	ssize_t ret;

	*der = NULL;
	ret = out->error ?: secret_dup(out->data, out->len, der);
	explicit_bzero(out->data, out->len);
	return ret;
}
