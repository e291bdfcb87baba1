/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Walks BER, which PKCS#12 files from Java, Windows and browsers use where keys use DER. Each
 * function takes an item off the front of @in, and if it is not there returns false.
 */
#ifndef NCRTOOL_KEYFILE_ASN1_H
#define NCRTOOL_KEYFILE_ASN1_H

#include "common/bytes.h"
#include "lib/der/ber.h"

struct asn1_item {
	uint8_t tag;
	struct bytes body;
	struct bytes whole;
};

/* A SEQUENCE that starts with an OID: an algorithm, a ContentInfo or a bag. */
struct asn1_typed {
	char oid[OID_TEXT_SIZE];	/* dotted */
	struct bytes rest;
};

bool asn1_next(struct bytes *in, struct asn1_item *item);
/* Leaves @in alone if the next item has another tag, as do those below. */
bool asn1_take(struct bytes *in, uint8_t tag, struct bytes *body);
/* One too large for @number, or negative, gives UINT64_MAX. */
bool asn1_take_number(struct bytes *in, uint64_t *number);
bool asn1_take_typed(struct bytes *in, struct asn1_typed *typed);
/* Like asn1_take_typed(), once inside the SEQUENCE. */
bool asn1_split_typed(struct bytes body, struct asn1_typed *typed);
/* A string with @tag, whole or in pieces, which are joined in @pool. */
bool asn1_take_string(struct bytes *in, uint8_t tag, struct pool *pool, struct bytes *string);

#endif /* NCRTOOL_KEYFILE_ASN1_H */
