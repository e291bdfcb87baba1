// SPDX-License-Identifier: GPL-2.0-only
/* Ed25519 and X25519 keys. */

#include <crypto/curve25519.h>

#include "backend/backend.h"
#include "key/key.h"

static_assert(NCR_ED25519_KEY_SIZE == CURVE25519_KEY_SIZE);

static int curve25519_layout(struct ncr_request *req, struct ncr_key *key,
			     const struct ncr_attrs *attrs)
{
	return ncr_key_add_part(key, NCR_ATTR_SECRET, CURVE25519_KEY_SIZE) ?:
	       ncr_key_add_part(key, NCR_ATTR_PUBLIC, CURVE25519_KEY_SIZE);
}

static int ed25519_complete(struct ncr_key *key)
{
	const u8 *seed = ncr_key_part(key, NCR_ATTR_SECRET);

	return seed ? ncr_ed25519_public(seed, ncr_key_part(key, NCR_ATTR_PUBLIC)) : 0;
}

static int ed25519_generate(struct ncr_key *key)
{
	get_random_bytes(ncr_key_part(key, NCR_ATTR_SECRET), NCR_ED25519_KEY_SIZE);
	return ed25519_complete(key);
}

static int x25519_complete(struct ncr_key *key)
{
	const u8 *secret = ncr_key_part(key, NCR_ATTR_SECRET);

	if (secret && !curve25519_generate_public(ncr_key_part(key, NCR_ATTR_PUBLIC), secret))
		return -EDOM;
	return 0;
}

static int x25519_generate(struct ncr_key *key)
{
	curve25519_generate_secret(ncr_key_part(key, NCR_ATTR_SECRET));
	return x25519_complete(key);
}

const struct ncr_key_family ncr_ed25519_family = {
	.secret = ATTR(SECRET),
	.public = ATTR(PUBLIC),
	.layout = curve25519_layout,
	.generate = ed25519_generate,
	.complete = ed25519_complete,
};

const struct ncr_key_family ncr_x25519_family = {
	.secret = ATTR(SECRET),
	.public = ATTR(PUBLIC),
	.layout = curve25519_layout,
	.generate = x25519_generate,
	.complete = x25519_complete,
};
