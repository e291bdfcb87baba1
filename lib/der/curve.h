/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef LIB_DER_CURVE_H
#define LIB_DER_CURVE_H

#include "asn1.h"

#define OID_X25519	"1.3.101.110"
#define OID_ED25519	"1.3.101.112"

#define CURVE_MAX_SIZE	66
#define POINT_MAX_SIZE	(1 + 2 * CURVE_MAX_SIZE)

struct curve {
	enum ncr_type type;	/* zero for a curve that is known only by name */
	const char *oid;
	const char *name;
	size_t size;		/* bytes in a coordinate, if it is one of NIST's */
};

const struct curve *curve_by_type(uint32_t type);
/* Reads ECParameters, and returns the curve's type. */
int curve_read(struct asn1 in);
/* Turns a point in any of SEC1's forms into the uncompressed one, and returns its length. */
int curve_read_point(const struct curve *curve, struct asn1 in, uint8_t point[POINT_MAX_SIZE]);

#endif /* LIB_DER_CURVE_H */
