/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_CURVE_H
#define NCR_PKCS11_CURVE_H

#include "keytype.h"

#define MAX_POINT_HEADER 3

/* Reads CKA_EC_PARAMS, which must name a curve among @types. */
CK_RV curve_decode(const uint8_t *der, size_t len, uint32_t types, enum ncr_type *type);

/* Sets @attr to a point, compressed or not, that came bare or in an OCTET STRING. */
bool curve_set_point(struct ncr_params *params, enum ncr_attr attr, enum ncr_type type,
		     const uint8_t *point, size_t len);

/* Writes the tag and length that make an OCTET STRING of a point, and returns their size. */
size_t curve_point_header(uint8_t header[MAX_POINT_HEADER], size_t len);

#endif /* NCR_PKCS11_CURVE_H */
