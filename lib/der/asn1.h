/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * DER elements. libtomcrypt writes lengths, object identifiers and small
 * integers. Its SEQUENCE and INTEGER routines are not used: they leave copies
 * of a key on the heap, and need the global ltc_mp, which is the program's.
 */
#ifndef LIB_DER_ASN1_H
#define LIB_DER_ASN1_H

#include <ncr/ncr.h>

#include "ber.h"

/* What is left to read. It points into the caller's buffer. */
struct asn1 {
	const uint8_t *data;
	size_t len;
};

static inline bool asn1_next_is(const struct asn1 *in, enum asn1_tag tag)
{
	return in->len && in->data[0] == tag;
}

/* Each of these consumes one element, or returns false. @content may be NULL. */
bool asn1_read(struct asn1 *in, enum asn1_tag tag, struct asn1 *content);
/* Reads an element that nothing follows. */
bool asn1_read_last(struct asn1 in, enum asn1_tag tag, struct asn1 *content);
/* An INTEGER that is not negative, without its leading zero. */
bool asn1_read_number(struct asn1 *in, struct asn1 *number);
bool asn1_read_small(struct asn1 *in, unsigned long *value);
/* A BIT STRING of whole bytes. */
bool asn1_read_bits(struct asn1 *in, enum asn1_tag tag, struct asn1 *bytes);
bool asn1_read_oid(struct asn1 *in, char dotted[OID_TEXT_SIZE]);
/* One INTEGER into each attribute of a list that ends with zero. */
bool asn1_read_attrs(struct asn1 *in, struct ncr_params *key, const enum ncr_attr *attrs);

/* A step that fails is remembered, and reported by asn1_finish(). */
struct asn1_out {
	int error;
	size_t len;
	uint8_t data[NCR_MAX_CALL];
};

void asn1_start(struct asn1_out *out);
void asn1_write_raw(struct asn1_out *out, const void *data, size_t len);
/* Makes an element of all that was written since out->len was @start. */
void asn1_wrap(struct asn1_out *out, enum asn1_tag tag, size_t start);
void asn1_write_number(struct asn1_out *out, struct asn1 number);
void asn1_write_small(struct asn1_out *out, unsigned long value);
void asn1_write_oid(struct asn1_out *out, const char *dotted);
/* The value of an attribute that must be there. */
struct asn1 asn1_require(struct asn1_out *out, const struct ncr_params *key, enum ncr_attr attr);
/* An attribute's bytes as they are, of which there must be @len. */
void asn1_write_fixed(struct asn1_out *out, const struct ncr_params *key, enum ncr_attr attr,
		      size_t len);
void asn1_write_attrs(struct asn1_out *out, const struct ncr_params *key,
		      const enum ncr_attr *attrs);
/* Gives the caller a copy, and wipes @out. */
ssize_t asn1_finish(struct asn1_out *out, uint8_t **der);

struct asn1 asn1_strip_zeros(struct asn1 number);
/* Writes @number at a width of @len bytes, if it fits. */
bool asn1_pad(struct asn1 number, uint8_t *out, size_t len);

#define ATTRS(...) ((const enum ncr_attr[]){ __VA_ARGS__, NCR_ATTR_UNSPEC })

#endif /* LIB_DER_ASN1_H */
