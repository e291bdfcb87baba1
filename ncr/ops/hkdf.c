// SPDX-License-Identifier: GPL-2.0-only
/* HKDF, as in RFC 5869, and the rules that keep its results as safe as its input. */

#include "base/hash.h"
#include "deriver.h"
#include "key/key.h"

static ssize_t extract_prk(struct ncr_request *req, const struct ncr_key *parent, size_t wanted,
			   u8 *out)
{
	const struct ncr_hash_type *hash = ncr_hash_find(req, NCR_ATTR_HASH);
	struct ncr_bytes secret = ncr_key_bytes(parent, NCR_ATTR_SECRET);
	struct crypto_shash *hmac;
	int err;

	if (IS_ERR(hash))
		return PTR_ERR(hash);
	if (wanted && wanted != hash->size)
		return ncr_fail(req, -EMSGSIZE, "extracting with %s gives %u bits", hash->name,
				8 * hash->size);

	hmac = ncr_hmac_new(hash, ncr_attr_bytes(&req->attrs, NCR_ATTR_SALT));
	err = ncr_hash_pieces(hmac, &secret, 1, out);
	crypto_free_shash(hmac);
	return err ?: hash->size;
}

/* The block counter is one byte, and the smallest hash has 16. */
static_assert(NCR_MAX_VALUE / 16 <= U8_MAX);

/* @out may hold @prk. */
static ssize_t expand_from(struct ncr_request *req, struct ncr_bytes prk, size_t wanted, u8 *out)
{
	const struct ncr_hash_type *hash = ncr_hash_find(req, NCR_ATTR_HASH);
	u8 block[NCR_MAX_DIGEST_SIZE], counter = 1;
	struct ncr_bytes pieces[] = {
		{ block, 0 }, ncr_attr_bytes(&req->attrs, NCR_ATTR_INFO), { &counter, 1 }
	};
	struct crypto_shash *hmac;
	size_t done;
	int err = 0;

	if (IS_ERR(hash))
		return PTR_ERR(hash);
	wanted = wanted ?: hash->size;

	hmac = ncr_hmac_new(hash, prk);
	for (done = 0; done < wanted && !err; done += hash->size, counter++) {
		err = ncr_hash_pieces(hmac, pieces, ARRAY_SIZE(pieces), block);
		memcpy(out + done, block, min_t(size_t, wanted - done, hash->size));
		pieces[0].len = hash->size;
	}
	crypto_free_shash(hmac);
	memzero_explicit(block, sizeof(block));
	return err ?: wanted;
}

static ssize_t expand_prk(struct ncr_request *req, const struct ncr_key *parent, size_t wanted,
			  u8 *out)
{
	return expand_from(req, ncr_key_bytes(parent, NCR_ATTR_SECRET), wanted, out);
}

static ssize_t extract_and_expand(struct ncr_request *req, const struct ncr_key *parent,
				  size_t wanted, u8 *out)
{
	ssize_t len = extract_prk(req, parent, 0, out);

	return len < 0 ? len : expand_from(req, (struct ncr_bytes){ out, len }, wanted, out);
}

/* @forbidden are the flags that would let the caller compute other keys of this parent. */
static int confine_policy(struct ncr_request *req, const struct ncr_key *parent,
			  struct ncr_policy *policy, u32 forbidden, const char *refusal)
{
	const u32 inherited = NCR_KEY_EXPORTABLE | NCR_KEY_WRAPPABLE | NCR_KEY_GROUP;
	u32 allowed = parent->policy.flags;

	if (allowed & NCR_KEY_EXPORTABLE)
		return 0;

	if (!gid_eq(policy->group, parent->policy.group))
		allowed &= ~NCR_KEY_GROUP;
	if (policy->flags & inherited & ~allowed)
		return ncr_fail(req, -EPERM,
				"a key from HKDF is exportable, wrappable or shared only if its parent is");
	return policy->flags & forbidden ? ncr_fail(req, -EPERM, "%s", refusal) : 0;
}

/* An HMAC under the extracted key, or a hash of it, would spell out what expanding it gives. */
static int confine_extracted(struct ncr_request *req, const struct ncr_key *parent,
			     struct ncr_policy *policy)
{
	return confine_policy(req, parent, policy,
			      (NCR_KEY_OPERATIONS & ~NCR_KEY_DERIVE) | NCR_KEY_HASHABLE,
			      "a key extracted from a protected key can only derive");
}

/*
 * The caller can derive the same bytes twice, with other flags or one byte
 * longer. As an HMAC key they would spell out whatever they derive. And a hash
 * of the shorter key and one guessed byte would show when the guess is right.
 */
static int confine_expanded(struct ncr_request *req, const struct ncr_key *parent,
			    struct ncr_policy *policy)
{
	return confine_policy(req, parent, policy, NCR_KEY_DERIVE | NCR_KEY_HASHABLE,
			      "a key expanded from a protected key can neither derive nor be hashed");
}

const struct ncr_deriver ncr_hkdf_deriver = {
	NCR_KEY_DERIVE, extract_and_expand, confine_expanded
};

const struct ncr_deriver ncr_hkdf_extract_deriver = {
	NCR_KEY_DERIVE, extract_prk, confine_extracted
};

const struct ncr_deriver ncr_hkdf_expand_deriver = {
	NCR_KEY_DERIVE, expand_prk, confine_expanded
};
