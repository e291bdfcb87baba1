// SPDX-License-Identifier: LGPL-2.1-or-later
/* The forms in which programs name a curve and write a point. */
#include <errno.h>
#include <ncr/der.h>
#include <string.h>

#include "curve.h"

#define DER_OCTET_STRING	0x04
#define DER_ONE_LENGTH_BYTE	0x81

static const size_t point_sizes[] = {
	[NCR_TYPE_EC_P256] = 65,
	[NCR_TYPE_EC_P384] = 97,
	[NCR_TYPE_EC_P521] = 133,
	[NCR_TYPE_ED25519] = 32,
	[NCR_TYPE_X25519] = 32,
};

CK_RV curve_decode(const uint8_t *der, size_t len, uint32_t types, enum ncr_type *type)
{
	/* pkcs11-tool 0.23 sends this name with a length that is one too many. */
	static const char miscounted[] = "\x13\x0b" "curve25519";
	int found = NCR_TYPE_X25519;

	if (len != strlen(miscounted) || memcmp(der, miscounted, len) != 0)
		found = ncr_der_decode_curve(der, len);
	if (found < 0 && found != -ENOPKG)
		return CKR_DOMAIN_PARAMS_INVALID;
	if (found < 0 || !(types & BIT(found)))
		return CKR_CURVE_NOT_SUPPORTED;
	*type = found;
	return CKR_OK;
}

size_t curve_point_header(uint8_t header[MAX_POINT_HEADER], size_t len)
{
	size_t used = 0;

	header[used++] = DER_OCTET_STRING;
	if (len >= 0x80)
		header[used++] = DER_ONE_LENGTH_BYTE;
	header[used++] = len;
	return used;
}

/* A bare point may start like an OCTET STRING, so only the length can tell them apart. */
static const uint8_t *bare_point(const uint8_t *point, size_t len, size_t size)
{
	uint8_t header[MAX_POINT_HEADER];
	size_t skip = curve_point_header(header, size);

	if (!point || len == size)
		return point;
	return len == skip + size && memcmp(point, header, skip) == 0 ? point + skip : NULL;
}

bool curve_set_point(struct ncr_params *params, enum ncr_attr attr, enum ncr_type type,
		     const uint8_t *point, size_t len)
{
	size_t size = point_sizes[type], compressed = size / 2 + 1;
	const uint8_t *bare = bare_point(point, len, size);
	uint8_t *expanded = NULL;

	if (!bare) {
		bare = bare_point(point, len, compressed);
		if (!bare || ncr_der_decode_point(type, bare, compressed, &expanded) < 0)
			return false;
	}
	ncr_params_set(params, attr, expanded ?: bare, size);
	ncr_free(expanded);
	return true;
}
