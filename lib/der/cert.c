// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finding fields in an X.509 certificate: RFC 5280, section 4.1. Nothing is verified. */
#include <ncr/der.h>

#include "family.h"

/* TBSCertificate, after its version and up to the last field that anyone asks for. */
static const struct {
	enum asn1_tag tag;
	enum ncr_cert_field field;
} layout[] = {
	{ ASN1_INTEGER, NCR_CERT_SERIAL },
	{ ASN1_SEQUENCE, 0 },			/* the signature's algorithm */
	{ ASN1_SEQUENCE, NCR_CERT_ISSUER },
	{ ASN1_SEQUENCE, 0 },			/* validity */
	{ ASN1_SEQUENCE, NCR_CERT_SUBJECT },
	{ ASN1_SEQUENCE, NCR_CERT_PUBLIC_KEY },
};

ssize_t ncr_der_cert_field(const void *der, size_t len, enum ncr_cert_field field,
			   const uint8_t **start)
{
	struct asn1 in = { der, len }, body, found = { };

	*start = NULL;
	if (!asn1_read_last(in, ASN1_SEQUENCE, &in) || !asn1_read(&in, ASN1_SEQUENCE, &body) ||
	    !asn1_read(&in, ASN1_SEQUENCE, NULL) || !asn1_read_last(in, ASN1_BIT_STRING, NULL))
		return malformed("certificate");
	asn1_read(&body, ASN1_CONTEXT_0, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(layout); i++) {
		const uint8_t *element = body.data;

		if (!asn1_read(&body, layout[i].tag, NULL))
			return malformed("certificate");
		if (field && layout[i].field == field)
			found = (struct asn1){ element, body.data - element };
	}
	if (!found.data)
		return fail(EINVAL, "certificate field %d is unknown", field);
	*start = found.data;
	return (ssize_t)found.len;
}
