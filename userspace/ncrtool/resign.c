// SPDX-License-Identifier: GPL-2.0-or-later
#include <tomcrypt.h>

#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "keyfile/asn1.h"
#include "policy.h"
#include "resign.h"

/* More than a tag and a length take. */
#define HEAD_ROOM 8

static struct bytes joined(struct bytes first, struct bytes second)
{
	uint8_t *both = xalloc(first.len + second.len);

	memcpy(mempcpy(both, first.data, first.len), second.data, second.len);
	return bytes_of(both, first.len + second.len);
}

static struct bytes der_item(uint8_t tag, struct bytes body)
{
	unsigned long len = HEAD_ROOM + body.len;
	uint8_t *item = xalloc(len);

	if (der_encode_octet_string(body.data, body.len, item, &len) != CRYPT_OK)
		die(STATUS_USAGE, "the names are too long for a certificate");
	item[0] = tag;
	return bytes_of(item, len);
}

static struct asn1_item first_inside(struct bytes sequence)
{
	struct asn1_item first;
	struct bytes body;

	if (!asn1_take(&sequence, ASN1_SEQUENCE, &body) || !asn1_next(&body, &first))
		die(STATUS_SYSTEM, "GnuTLS wrote something that is not DER");
	return first;
}

static struct bytes signature_bits(struct bytes text, int key, const char *label)
{
	struct ncr_params *params = ncr_params_new();
	uint8_t *bits = xalloc(1 + NCR_MAX_PUBLIC);
	ssize_t len;

	ncr_params_set_u32(params, NCR_ATTR_ALGORITHM, NCR_ALG_ML_DSA);
	len = ncr_once(kernel(), NCR_OP_SIGN, key, params, text.data, text.len, bits + 1,
		       NCR_MAX_PUBLIC);
	must(policy_explain(len, key, label, NCR_KEY_SIGN), "cannot sign with '%s'", label);
	ncr_params_free(params);
	return der_item(ASN1_BIT_STRING, bytes_of(bits, 1 + len));
}

/* Both kinds of key share one AlgorithmIdentifier with their signatures. */
struct bytes resign(struct bytes der, struct bytes stand_in, int key, const char *label)
{
	struct bytes spki = public_der(kernel_key_info(key)), algorithm = first_inside(spki).whole;
	struct bytes fields = first_inside(der).body, text = bytes_of_string("");
	struct asn1_item field;

	while (asn1_next(&fields, &field)) {
		if (bytes_equal(field.whole, stand_in))
			field.whole = spki;
		else if (bytes_equal(field.whole, first_inside(stand_in).whole))
			field.whole = algorithm;
		text = joined(text, field.whole);
	}
	text = der_item(ASN1_SEQUENCE, text);
	return der_item(ASN1_SEQUENCE,
			joined(joined(text, algorithm), signature_bits(text, key, label)));
}
