// SPDX-License-Identifier: GPL-2.0-only
/* Key agreement. The peer's value is hostile: a bad one can draw out the private key. */

#include <crypto/curve25519.h>

#include "backend/backend.h"
#include "base/request.h"
#include "deriver.h"
#include "key/key.h"
#include "key/types/dh_groups.h"
#include "key/types/ec.h"

static ssize_t agreement_result(struct ncr_request *req, const struct ncr_key *key, int err)
{
	if (err == -EDOM)
		return ncr_fail(req, err, "the peer's value is not a valid %s public key",
				key->type->name);
	return err ?: ncr_key_size(key);
}

static ssize_t dh_derive(struct ncr_request *req, const struct ncr_key *key, size_t wanted, u8 *out)
{
	struct ncr_bytes peer = ncr_attr_number(&req->attrs, NCR_ATTR_PEER);
	struct ncr_bytes x = ncr_key_bytes(key, NCR_ATTR_SECRET);
	size_t size = ncr_key_size(key);
	u8 base[NCR_DH_MAX_SIZE] = {};

	if (peer.len > size)
		return agreement_result(req, key, -EDOM);
	memcpy(base + size - peer.len, peer.data, peer.len);
	return agreement_result(req, key,
				ncr_dh_power(size, key->type->prime, base, x.data, x.len, out));
}

static ssize_t ecdh_derive(struct ncr_request *req, const struct ncr_key *key, size_t wanted,
			   u8 *out)
{
	struct ncr_bytes peer = ncr_attr_bytes(&req->attrs, NCR_ATTR_PEER);
	const u8 *scalar = ncr_key_part(key, NCR_ATTR_SECRET);
	size_t size = ncr_key_size(key);

	if (peer.len != 1 + 2 * size || peer.data[0] != NCR_EC_UNCOMPRESSED)
		return agreement_result(req, key, -EDOM);
	return agreement_result(req, key, ncr_ecdh(size, scalar, peer.data + 1, out));
}

/* curve25519() fails on the zero that a point of small order gives. */
static ssize_t x25519_derive(struct ncr_request *req, const struct ncr_key *key, size_t wanted,
			     u8 *out)
{
	struct ncr_bytes peer = ncr_attr_bytes(&req->attrs, NCR_ATTR_PEER);
	bool good = peer.len == CURVE25519_KEY_SIZE &&
		    curve25519(out, ncr_key_part(key, NCR_ATTR_SECRET), peer.data);

	return agreement_result(req, key, good ? 0 : -EDOM);
}

const struct ncr_deriver ncr_dh_deriver = { NCR_KEY_DERIVE, dh_derive };
const struct ncr_deriver ncr_ecdh_deriver = { NCR_KEY_DERIVE, ecdh_derive };
const struct ncr_deriver ncr_x25519_deriver = { NCR_KEY_DERIVE, x25519_derive };
