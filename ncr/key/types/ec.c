// SPDX-License-Identifier: GPL-2.0-only
/* Keys on the NIST curves. */

#include "backend/backend.h"
#include "ec.h"
#include "key/key.h"

static int ec_layout(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs)
{
	return ncr_key_add_part(key, NCR_ATTR_SECRET, ncr_key_size(key)) ?:
	       ncr_key_add_part(key, NCR_ATTR_PUBLIC, 1 + 2 * ncr_key_size(key));
}

static int ec_generate(struct ncr_key *key)
{
	u8 *point = ncr_key_part(key, NCR_ATTR_PUBLIC);

	point[0] = NCR_EC_UNCOMPRESSED;
	return ncr_ec_generate(ncr_key_size(key), ncr_key_part(key, NCR_ATTR_SECRET), point + 1);
}

static int ec_complete(struct ncr_key *key)
{
	u8 *point = ncr_key_part(key, NCR_ATTR_PUBLIC);

	point[0] = NCR_EC_UNCOMPRESSED;
	if (key->class == NCR_CLASS_PUBLIC)
		return ncr_ec_check_point(ncr_key_size(key), point + 1);
	return ncr_ec_public(ncr_key_size(key), ncr_key_part(key, NCR_ATTR_SECRET), point + 1);
}

const struct ncr_key_family ncr_ec_family = {
	.secret = ATTR(SECRET),
	.public = ATTR(PUBLIC),
	.numbers = ATTR(SECRET),
	.layout = ec_layout,
	.generate = ec_generate,
	.complete = ec_complete,
};
