// SPDX-License-Identifier: GPL-2.0-only
/* Symmetric keys. */

#include <linux/bitops.h>
#include <linux/random.h>

#include "base/request.h"
#include "key/key.h"

static int secret_bits(const struct ncr_attrs *attrs)
{
	return 8 * ncr_attr_bytes(attrs, NCR_ATTR_SECRET).len;
}

static int secret_layout(struct ncr_request *req, struct ncr_key *key,
			 const struct ncr_attrs *attrs)
{
	if ((attrs->present & ATTR(SECRET)) && !secret_bits(attrs))
		return ncr_fail(req, -ENOPKG, "the key is empty");
	return ncr_key_add_part(key, NCR_ATTR_SECRET, ncr_key_size(key));
}

static int secret_generate(struct ncr_key *key)
{
	u8 *secret = ncr_key_part(key, NCR_ATTR_SECRET);
	size_t i;

	get_random_bytes(secret, ncr_key_size(key));

	/* The cipher ignores DES's parity bits, but other implementations check them. */
	if (ncr_key_type_id(key->type) == NCR_TYPE_DES3) {
		for (i = 0; i < ncr_key_size(key); i++)
			secret[i] ^= ~hweight8(secret[i]) & 1;
	}
	return 0;
}

const struct ncr_key_family ncr_secret_family = {
	.secret = ATTR(SECRET),
	.bits = secret_bits,
	.layout = secret_layout,
	.generate = secret_generate,
};
