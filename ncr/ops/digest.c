// SPDX-License-Identifier: GPL-2.0-only
/* Digests and MACs. */

#include <crypto/utils.h>
#include <linux/slab.h>

#include "algorithm.h"
#include "base/hash.h"
#include "key/handle.h"
#include "key/key.h"
#include "method.h"
#include "ops.h"

#define MIN_TAG_LEN 8

struct digest {
	const struct ncr_hash_type *hash;	/* NULL in CMAC */
	struct shash_desc *desc;
	u32 len;
};

static int find_hash(struct digest *digest, struct ncr_request *req)
{
	digest->hash = ncr_hash_find(req, NCR_ATTR_HASH);
	return PTR_ERR_OR_ZERO(digest->hash);
}

static int digest_start(struct digest *digest, struct ncr_request *req, struct crypto_shash *tfm)
{
	struct shash_desc *desc = ncr_hash_start(tfm);
	unsigned int size;

	if (IS_ERR(desc))
		return PTR_ERR(desc);
	digest->desc = desc;

	size = crypto_shash_digestsize(tfm);
	digest->len = ncr_attr_u32(&req->attrs, NCR_ATTR_TAG_LEN, size);
	if (digest->len < MIN_TAG_LEN || digest->len > size)
		return ncr_fail(req, -EINVAL, "the tag must have %u to %u bytes", MIN_TAG_LEN,
				size);
	return 0;
}

static int digest_init(struct ncr_session *session, struct ncr_request *req)
{
	struct digest *digest = ncr_session_state(session);

	return find_hash(digest, req) ?: digest_start(digest, req, ncr_hash_tfm(digest->hash));
}

static int mac_init(struct ncr_session *session, struct ncr_request *req)
{
	struct digest *digest = ncr_session_state(session);
	const char *driver = session->alg->driver;
	struct ncr_key *key = session->key;
	int err;

	if (!driver) {
		err = find_hash(digest, req);
		if (err)
			return err;
		driver = digest->hash->hmac_driver;
	}
	return digest_start(digest, req,
			    ncr_tfm_shash(&key->tfms, driver, ncr_key_bytes(key, NCR_ATTR_SECRET)));
}

static int find_input_key(const struct digest *digest, struct ncr_request *req)
{
	struct ncr_key *key = ncr_request_key(req, NCR_ATTR_INPUT_KEY, NCR_KEY_HASHABLE);

	if (IS_ERR(key))
		return PTR_ERR(key);
	if (digest->hash->collides)
		return ncr_fail(req, -EPERM, "%s is too weak to hash a key", digest->hash->name);
	req->input_key = key;
	return 0;
}

static ssize_t digest_measure(struct ncr_session *session, struct ncr_request *req, bool final)
{
	struct digest *digest = ncr_session_state(session);
	int err = req->attrs.present & ATTR(INPUT_KEY) ? find_input_key(digest, req) : 0;

	if (err)
		return err;
	return final && session->op != NCR_OP_VERIFY ? digest->len : 0;
}

static int digest_update(struct ncr_session *session, struct ncr_request *req)
{
	struct digest *digest = ncr_session_state(session);
	const struct ncr_key *key = req->input_key;

	if (!key)
		return ncr_hash_absorb(digest->desc, req->in);
	return crypto_shash_update(digest->desc, ncr_key_part(key, NCR_ATTR_SECRET),
				   ncr_key_size(key));
}

static int check_tag(struct ncr_request *req, const u8 *tag, size_t len)
{
	struct ncr_bytes given = ncr_attr_bytes(&req->attrs, NCR_ATTR_SIGNATURE);

	if (given.len != len || crypto_memneq(given.data, tag, len))
		return ncr_fail(req, -EKEYREJECTED, "the MAC is wrong");
	return 0;
}

static int digest_final(struct ncr_session *session, struct ncr_request *req)
{
	struct digest *digest = ncr_session_state(session);
	u8 value[NCR_MAX_DIGEST_SIZE];
	int err;

	/* An earlier call may have left part of a key in the last block. */
	req->wipe_stack = true;

	err = crypto_shash_final(digest->desc, value);
	if (!err && session->op == NCR_OP_VERIFY)
		err = check_tag(req, value, digest->len);
	else if (!err)
		err = ncr_request_write(req, value, digest->len);
	memzero_explicit(value, sizeof(value));
	return err;
}

static void digest_release(struct ncr_session *session)
{
	struct digest *digest = ncr_session_state(session);

	kfree_sensitive(digest->desc);
}

const struct ncr_method ncr_digest_method = {
	.operations = BIT(NCR_OP_DIGEST),
	.state_size = sizeof(struct digest),
	.init = digest_init,
	.measure = digest_measure,
	.update = digest_update,
	.final = digest_final,
	.release = digest_release,
};

const struct ncr_method ncr_mac_method = {
	.operations = NCR_OPS_SIGN,
	.state_size = sizeof(struct digest),
	.init = mac_init,
	.measure = digest_measure,
	.update = digest_update,
	.final = digest_final,
	.release = digest_release,
};
