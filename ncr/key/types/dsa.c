// SPDX-License-Identifier: GPL-2.0-only
/* DSA keys. */

#include "base/request.h"
#include "dsa.h"
#include "key/key.h"

static int dsa_bits(const struct ncr_attrs *attrs)
{
	return ncr_attr_bit_length(attrs, NCR_ATTR_DOMAIN_P);
}

static int dsa_layout(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs)
{
	unsigned int q_bits = ncr_attr_bit_length(attrs, NCR_ATTR_DOMAIN_Q);

	if (q_bits != 160 && q_bits != 224 && q_bits != 256)
		return ncr_fail(req, -ENOPKG, "DSA's q must have 160, 224 or 256 bits, not %u",
				q_bits);

	return ncr_key_add_part(key, NCR_ATTR_SECRET, q_bits / 8) ?:
	       ncr_key_add_part(key, NCR_ATTR_PUBLIC, ncr_key_size(key)) ?:
	       ncr_key_add_part(key, NCR_ATTR_DOMAIN_P, ncr_key_size(key)) ?:
	       ncr_key_add_part(key, NCR_ATTR_DOMAIN_Q, q_bits / 8) ?:
	       ncr_key_add_part(key, NCR_ATTR_DOMAIN_G, ncr_key_size(key));
}

struct ncr_dsa_group ncr_dsa_group_of(const struct ncr_key *key)
{
	return (struct ncr_dsa_group){
		.size = ncr_key_size(key),
		.q_size = ncr_key_bytes(key, NCR_ATTR_DOMAIN_Q).len,
		.p = ncr_key_part(key, NCR_ATTR_DOMAIN_P),
		.q = ncr_key_part(key, NCR_ATTR_DOMAIN_Q),
		.g = ncr_key_part(key, NCR_ATTR_DOMAIN_G),
	};
}

/* In a group of the caller's own devising, the public value could give the secret away. */
static int dsa_generate(struct ncr_key *key)
{
	struct ncr_dsa_group group = ncr_dsa_group_of(key);

	return ncr_dsa_check(&group, NULL) ?:
	       ncr_dsa_generate(&group, ncr_key_part(key, NCR_ATTR_SECRET),
				ncr_key_part(key, NCR_ATTR_PUBLIC));
}

static int dsa_complete(struct ncr_key *key)
{
	struct ncr_dsa_group group = ncr_dsa_group_of(key);
	u8 *y = ncr_key_part(key, NCR_ATTR_PUBLIC);

	if (key->class == NCR_CLASS_PUBLIC)
		return ncr_dsa_check(&group, y);
	return ncr_dsa_check(&group, NULL) ?:
	       ncr_dsa_public(&group, ncr_key_part(key, NCR_ATTR_SECRET), y);
}

const struct ncr_key_family ncr_dsa_family = {
	.secret = ATTR(SECRET),
	.public = ATTR(PUBLIC),
	.domain = NCR_DOMAIN_ATTRS,
	.numbers = NCR_PART_ATTRS,
	.bits = dsa_bits,
	.layout = dsa_layout,
	.generate = dsa_generate,
	.complete = dsa_complete,
};
