// SPDX-License-Identifier: LGPL-2.1-or-later
/* ECDSA and DSA signatures: RFC 3279. */
#include <ncr/der.h>

#include "family.h"

static int check_width(size_t sig_len)
{
	if (!sig_len || sig_len % 2 || sig_len > NCR_MAX_VALUE)
		return fail(EMSGSIZE, "%zu bytes are not a signature's r and s", sig_len);
	return 0;
}

ssize_t ncr_der_encode_signature(const void *sig, size_t sig_len, uint8_t **der)
{
	size_t half = sig_len / 2;
	struct asn1_out out;

	asn1_start(&out);
	out.error = check_width(sig_len);
	if (!out.error) {
		asn1_write_number(&out, (struct asn1){ sig, half });
		asn1_write_number(&out, (struct asn1){ (const uint8_t *)sig + half, half });
		asn1_wrap(&out, ASN1_SEQUENCE, 0);
	}
	return asn1_finish(&out, der);
}

int ncr_der_decode_signature(const void *der, size_t len, void *sig, size_t sig_len)
{
	struct asn1 in = { der, len }, r, s;
	int ret = check_width(sig_len);
	size_t half = sig_len / 2;

	if (ret)
		return ret;
	if (!asn1_read_last(in, ASN1_SEQUENCE, &in) || !asn1_read_number(&in, &r) ||
	    !asn1_read_number(&in, &s) || in.len)
		return malformed("signature");
	if (!asn1_pad(r, sig, half) || !asn1_pad(s, (uint8_t *)sig + half, half))
		return fail(EBADMSG, "the signature is too long for the key");
	return 0;
}
