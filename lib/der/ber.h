/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one decoder of ASN.1. libncr reads DER through it, and ncrtool the BER of PKCS#12. */
#ifndef LIB_DER_BER_H
#define LIB_DER_BER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum asn1_tag {
	ASN1_INTEGER = 0x02,
	ASN1_BIT_STRING = 0x03,
	ASN1_OCTET_STRING = 0x04,
	ASN1_NULL = 0x05,
	ASN1_OID = 0x06,
	ASN1_PRINTABLE_STRING = 0x13,
	ASN1_CONSTRUCTED = 0x20,
	ASN1_SEQUENCE = 0x30,
	ASN1_SET = 0x31,
	ASN1_IMPLICIT_0 = 0x80,
	ASN1_IMPLICIT_1 = 0x81,
	ASN1_CONTEXT_0 = 0xa0,
	ASN1_CONTEXT_1 = 0xa1,
	ASN1_CONTEXT_2 = 0xa2,
	ASN1_CONTEXT_3 = 0xa3,
};

#define OID_MAX_ARCS	16
#define OID_TEXT_SIZE	(OID_MAX_ARCS * 21)
#define OID_TOO_LARGE	"?"

struct ber_head {
	uint8_t tag;
	size_t size;		/* of the tag and the length */
	size_t len;		/* of the content, which is all there; zero if it is indefinite */
	bool is_indefinite;
	bool is_der;		/* the length has its shortest form */
};

bool ber_read_head(struct ber_head *head, const uint8_t *data, size_t len);
/* Takes an OBJECT IDENTIFIER's content. One too large to print gives OID_TOO_LARGE. */
bool ber_print_oid(char dotted[OID_TEXT_SIZE], const uint8_t *data, size_t len);

#endif /* LIB_DER_BER_H */
