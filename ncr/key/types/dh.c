// SPDX-License-Identifier: GPL-2.0-only
/* Diffie-Hellman keys, in named safe-prime groups. */

#include <linux/random.h>

#include "backend/backend.h"
#include "base/request.h"
#include "dh_groups.h"
#include "key/key.h"

/* More than twice the strength of the largest group. A longer exponent gets the prime's width. */
#define SHORT_EXPONENT_SIZE 64

static int dh_layout(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs)
{
	struct ncr_bytes x = ncr_attr_bytes(attrs, NCR_ATTR_SECRET);
	size_t size = ncr_key_size(key), x_size = SHORT_EXPONENT_SIZE;

	if (x.len > x_size && !mem_is_zero(x.data, x.len - x_size))
		x_size = size;

	return ncr_key_add_part(key, NCR_ATTR_SECRET, x_size) ?:
	       ncr_key_add_part(key, NCR_ATTR_PUBLIC, size) ?:
	       ncr_key_add_part(key, NCR_ATTR_DOMAIN_P, size) ?:
	       ncr_key_add_part(key, NCR_ATTR_DOMAIN_G, 1);
}

static int dh_complete(struct ncr_key *key)
{
	struct ncr_bytes x = ncr_key_bytes(key, NCR_ATTR_SECRET);
	u8 *y = ncr_key_part(key, NCR_ATTR_PUBLIC);
	u8 base[NCR_DH_MAX_SIZE] = {};
	size_t size = ncr_key_size(key);
	static const u8 one = 1;

	/* Raising a public value to the first power checks its range. */
	if (key->class == NCR_CLASS_PUBLIC)
		return ncr_dh_power(size, key->type->prime, y, &one, 1, base);

	base[size - 1] = NCR_DH_GENERATOR;
	return ncr_dh_power(size, key->type->prime, base, x.data, x.len, y);
}

static int dh_generate(struct ncr_key *key)
{
	get_random_bytes(ncr_key_part(key, NCR_ATTR_SECRET), SHORT_EXPONENT_SIZE);
	return dh_complete(key);
}

static int dh_prepare(struct ncr_key *key)
{
	memcpy(ncr_key_part(key, NCR_ATTR_DOMAIN_P), key->type->prime, ncr_key_size(key));
	*ncr_key_part(key, NCR_ATTR_DOMAIN_G) = NCR_DH_GENERATOR;
	return 0;
}

const struct ncr_key_family ncr_dh_family = {
	.secret = ATTR(SECRET),
	.public = ATTR(PUBLIC),
	.options = ATTR(DOMAIN_P) | ATTR(DOMAIN_G),
	.numbers = NCR_PART_ATTRS,
	.layout = dh_layout,
	.generate = dh_generate,
	.complete = dh_complete,
	.prepare = dh_prepare,
};
