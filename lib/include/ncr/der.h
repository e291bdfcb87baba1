/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Between DER and the components that the kernel takes. A key is a set that
 * holds NCR_ATTR_TYPE, components and any NCR_ATTR_RSA_PSS. Encoders return the
 * length of the buffer that they allocate. Decoders give -EBADMSG for what is not
 * the structure, -ENOPKG for an algorithm or curve that NCR lacks, and -EDOM for
 * a number or point that does not fit its curve.
 */
#ifndef NCR_DER_H
#define NCR_DER_H

#include <ncr/ncr.h>

#ifdef __cplusplus
extern "C" {
#endif

/* SubjectPublicKeyInfo. The encoder ignores secret components. The decoder reads PKCS#1 too. */
ssize_t ncr_der_encode_public(const struct ncr_params *key, uint8_t **der);
int ncr_der_decode_public(const void *der, size_t len, struct ncr_params **key);

/* Writes unencrypted PKCS#8. Reads that, PKCS#1, SEC1 and the traditional DSA form. */
ssize_t ncr_der_encode_private(const struct ncr_params *key, uint8_t **der);
int ncr_der_decode_private(const void *der, size_t len, struct ncr_params **key);

/*
 * A curve's OID, as in CKA_EC_PARAMS. The decoder also reads a PrintableString
 * such as "edwards25519" and explicit parameters, and returns an enum ncr_type.
 */
ssize_t ncr_der_encode_curve(enum ncr_type type, uint8_t **der);
int ncr_der_decode_curve(const void *der, size_t len);

/* Turns a point on a NIST curve, compressed or not and with no DER around it, into 4, x, y. */
ssize_t ncr_der_decode_point(enum ncr_type type, const void *data, size_t len, uint8_t **point);

/* Between r and s at full width, @sig_len bytes together, and their SEQUENCE. */
ssize_t ncr_der_encode_signature(const void *sig, size_t sig_len, uint8_t **der);
int ncr_der_decode_signature(const void *der, size_t len, void *sig, size_t sig_len);

enum ncr_cert_field {
	NCR_CERT_SERIAL = 1,
	NCR_CERT_ISSUER = 2,
	NCR_CERT_SUBJECT = 3,
	NCR_CERT_PUBLIC_KEY = 4,
};

/* Points @start at a field of an X.509 certificate, tag included, and returns its length. */
ssize_t ncr_der_cert_field(const void *der, size_t len, enum ncr_cert_field field,
			   const uint8_t **start);

#ifdef __cplusplus
}
#endif

#endif /* NCR_DER_H */
