// SPDX-License-Identifier: GPL-2.0-only
/* Keys: building them from components, describing them, and wiping them. */

#include <crypto/utils.h>
#include <linux/slab.h>

#include "access.h"
#include "base/request.h"
#include "key.h"
#include "tally.h"

struct ncr_key *ncr_key_new(const struct ncr_key_type *type, const struct ncr_policy *policy,
			    enum ncr_origin origin)
{
	struct ncr_bytes cgroup = policy->cgroup;
	struct ncr_key *key = kzalloc(struct_size(key, cgroup, cgroup.len), GFP_KERNEL_ACCOUNT);

	if (!key)
		return NULL;
	refcount_set(&key->ref, 1);
	key->type = type;
	key->class = ncr_key_type_is_pair(type) ? NCR_CLASS_PRIVATE : NCR_CLASS_SECRET;
	key->policy = *policy;
	key->policy.cgroup.data = key->cgroup;
	if (cgroup.len)
		memcpy(key->cgroup, cgroup.data, cgroup.len);
	key->origin = origin;
	return key;
}

static void release_prepared(struct ncr_key *key)
{
	if (key->type->family->release)
		key->type->family->release(key);
}

void ncr_key_put(struct ncr_key *key)
{
	int i;

	if (IS_ERR_OR_NULL(key) || !refcount_dec_and_test(&key->ref))
		return;
	if (key->gate)
		key->gate->ops->put(key->gate);
	ncr_tally_put(key->tally);
	ncr_tfm_cache_clear(&key->tfms);
	release_prepared(key);
	for (i = 0; i < ARRAY_SIZE(key->parts); i++)
		kfree_sensitive(key->parts[i].data);
	kfree_rcu(key, rcu);
}

/* Gives the key a component of @len zeros, unless it is a secret one and the key has none. */
int ncr_key_add_part(struct ncr_key *key, enum ncr_attr attr, size_t len)
{
	struct ncr_part *part = &key->parts[attr - NCR_FIRST_PART];

	if ((key->class == NCR_CLASS_PUBLIC || key->gate) && (BIT_ULL(attr) & NCR_SECRET_ATTRS))
		return 0;
	part->data = kzalloc(len, GFP_KERNEL_ACCOUNT);
	if (!part->data)
		return -ENOMEM;
	part->len = len;
	return 0;
}

/* What identifies a pair. It is empty for a secret key. */
struct ncr_bytes ncr_key_public_value(const struct ncr_key *key)
{
	bool is_rsa = key->type->family == &ncr_rsa_family;

	return ncr_key_bytes(key, is_rsa ? NCR_ATTR_RSA_N : NCR_ATTR_PUBLIC);
}

/* The components that the key has. */
static u64 parts_of(const struct ncr_key *key)
{
	enum ncr_attr attr;
	u64 parts = 0;

	for (attr = NCR_FIRST_PART; attr <= NCR_LAST_PART; attr++) {
		if (ncr_key_part(key, attr))
			parts |= BIT_ULL(attr);
	}
	return parts;
}

/* Drops the zeros by which a number is wider than its component. */
static struct ncr_bytes given_part(const struct ncr_key *key, const struct ncr_attrs *attrs,
				   enum ncr_attr attr)
{
	struct ncr_bytes value = ncr_attr_bytes(attrs, attr);
	size_t width = ncr_key_bytes(key, attr).len;

	if ((key->type->family->numbers & BIT_ULL(attr)) && value.len > width &&
	    mem_is_zero(value.data, value.len - width))
		return (struct ncr_bytes){ value.data + value.len - width, width };
	return value;
}

static int fill_parts(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs)
{
	enum ncr_attr attr;

	for (attr = NCR_FIRST_PART; attr <= NCR_LAST_PART; attr++) {
		size_t width = ncr_key_bytes(key, attr).len;
		struct ncr_bytes value;

		if (!attrs->tb[attr])
			continue;
		value = given_part(key, attrs, attr);
		if (value.len > width ||
		    (value.len < width && !(key->type->family->numbers & BIT_ULL(attr))))
			return ncr_fail(req, -EDOM,
					"component %u of this %s key should have %zu bytes, not %zu",
					attr, key->type->name, width, value.len);
		memcpy(ncr_key_part(key, attr) + width - value.len, value.data, value.len);
	}
	return 0;
}

/* Whether the components that were given have survived being computed again. */
static bool parts_agree(const struct ncr_key *key, const struct ncr_attrs *attrs)
{
	enum ncr_attr attr;

	for (attr = NCR_FIRST_PART; attr <= NCR_LAST_PART; attr++) {
		struct ncr_bytes part = ncr_key_bytes(key, attr), value;

		if (!attrs->tb[attr])
			continue;
		value = given_part(key, attrs, attr);
		if (!mem_is_zero(part.data, part.len - value.len) ||
		    crypto_memneq(part.data + part.len - value.len, value.data, value.len))
			return false;
	}
	return true;
}

static int set_bits(struct ncr_request *req, struct ncr_key *key, u32 bits)
{
	int err = ncr_key_type_check_bits(req, key->type, bits);

	if (err)
		return err;
	key->bits = bits;
	return ncr_policy_check(req, key);
}

/* Sizes the key, and copies in the components that were given. */
static int read_parts(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs)
{
	const struct ncr_key_family *family = key->type->family;
	int implied = family->bits ? family->bits(attrs) : 0;
	u32 bits = ncr_attr_u32(attrs, NCR_ATTR_BITS, implied ?: key->type->bits);

	if (implied < 0)
		return implied;
	if (implied && implied != bits)
		return ncr_fail(req, -EDOM, "the key has %u bits, not %u", implied, bits);
	return set_bits(req, key, bits) ?:
	       family->layout(req, key, attrs) ?:
	       ncr_attrs_expect(req, attrs->present & NCR_PART_ATTRS, 0, parts_of(key)) ?:
	       fill_parts(req, key, attrs);
}

static int prepare_key(struct ncr_key *key)
{
	return key->type->family->prepare ? key->type->family->prepare(key) : 0;
}

/* For a key that has just been given a gate. */
int ncr_key_drop_secrets(struct ncr_key *key)
{
	enum ncr_attr attr;

	release_prepared(key);
	for (attr = NCR_FIRST_PART; attr <= NCR_LAST_PART; attr++) {
		if (!(BIT_ULL(attr) & NCR_SECRET_ATTRS))
			continue;
		kfree_sensitive(ncr_key_part(key, attr));
		key->parts[attr - NCR_FIRST_PART] = (struct ncr_part){};
	}
	return prepare_key(key);
}

/* Reads the parts, computes the rest with @compute, and checks that they all agree. */
static int build_key(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs,
		     int (*compute)(struct ncr_key *key))
{
	int err = read_parts(req, key, attrs);

	if (err)
		return err;
	err = (compute ? compute(key) : 0) ?: prepare_key(key);
	if (err == -EDOM || (!err && !parts_agree(key, attrs)))
		return ncr_fail(req, -EDOM,
				"the %s key is inconsistent: its numbers do not belong together",
				key->type->name);
	return err;
}

int ncr_key_generate(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs)
{
	const struct ncr_key_family *family = key->type->family;

	if (key->class == NCR_CLASS_SECRET &&
	    ncr_attr_u32(attrs, NCR_ATTR_BITS, key->type->bits) < NCR_MIN_SECRET_BITS)
		return ncr_fail(req, -ENOPKG, "a generated secret key has at least %u bits",
				NCR_MIN_SECRET_BITS);

	return ncr_attrs_expect(req, attrs->present & NCR_PART_ATTRS, family->domain,
				family->options) ?:
	       build_key(req, key, attrs, family->generate) ?: ncr_access_size(req, key);
}

static int classify_key(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs)
{
	const struct ncr_key_family *family = key->type->family;
	u64 required = family->secret;

	if (key->gate) {
		required = family->public;
	} else if (key->class == NCR_CLASS_PRIVATE && !(attrs->present & NCR_SECRET_ATTRS)) {
		key->class = NCR_CLASS_PUBLIC;
		required = family->public;
	}
	return ncr_attrs_expect(req, attrs->present, required | family->domain, U64_MAX);
}

int ncr_key_import(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs)
{
	return classify_key(req, key, attrs) ?:
	       build_key(req, key, attrs, key->type->family->complete) ?: ncr_access_size(req, key);
}

/* For a key that this module has checked before: it is checked for shape alone. */
int ncr_key_restore(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs)
{
	return classify_key(req, key, attrs) ?:
	       build_key(req, key, attrs, NULL) ?:
	       ncr_attrs_expect(req, attrs->present, parts_of(key), U64_MAX);
}

static int copy_part(struct ncr_key *key, enum ncr_attr attr, struct ncr_bytes value)
{
	int err = ncr_key_add_part(key, attr, value.len);

	if (!err)
		memcpy(ncr_key_part(key, attr), value.data, value.len);
	return err;
}

int ncr_key_copy(struct ncr_request *req, struct ncr_key *key, const struct ncr_key *original)
{
	enum ncr_attr attr;
	int err;

	key->class = original->class;
	ncr_tally_share(key, original);
	err = set_bits(req, key, original->bits);
	if (!err && original->gate)
		err = original->gate->ops->attach(req, key, original->gate->secret);
	for (attr = NCR_FIRST_PART; attr <= NCR_LAST_PART && !err; attr++) {
		if (ncr_key_part(original, attr))
			err = copy_part(key, attr, ncr_key_bytes(original, attr));
	}
	return err ?: prepare_key(key);
}

int ncr_key_set_secret(struct ncr_request *req, struct ncr_key *key, const u8 *secret, size_t len)
{
	if (key->class != NCR_CLASS_SECRET)
		return ncr_fail(req, -EMEDIUMTYPE, "%s is not a type of secret key",
				key->type->name);
	return set_bits(req, key, 8 * len) ?:
	       copy_part(key, NCR_ATTR_SECRET, (struct ncr_bytes){ secret, len });
}

static void write_restrictions(const struct ncr_policy *policy, struct ncr_stream *stream,
			       u64 attrs)
{
	if ((attrs & ATTR(RSA_PSS)) && policy->pss_only)
		ncr_stream_put(stream, NCR_ATTR_RSA_PSS, &policy->pss, sizeof(policy->pss));
	if ((attrs & ATTR(CGROUP)) && policy->cgroup.len)
		ncr_stream_put(stream, NCR_ATTR_CGROUP, policy->cgroup.data, policy->cgroup.len);
	if ((attrs & ATTR(LIMITS)) && !mem_is_zero(&policy->limits, sizeof(policy->limits)))
		ncr_stream_put(stream, NCR_ATTR_LIMITS, &policy->limits, sizeof(policy->limits));
}

/* Writes those of @attrs that the key has, with ids as @ns numbers them. */
void ncr_key_write(const struct ncr_key *key, struct ncr_stream *stream, u64 attrs,
		   struct user_namespace *ns)
{
	const u32 description[] = {
		[NCR_ATTR_TYPE]		= ncr_key_type_id(key->type),
		[NCR_ATTR_CLASS]	= key->class,
		[NCR_ATTR_BITS]		= key->bits,
		[NCR_ATTR_FLAGS]	= key->policy.flags,
		[NCR_ATTR_PURPOSE]	= key->policy.purpose,
		[NCR_ATTR_GATE]		= key->policy.gate,
		[NCR_ATTR_OWNER]	= from_kuid_munged(ns, key->policy.owner),
		[NCR_ATTR_GROUP]	= from_kgid_munged(ns, key->policy.group),
		[NCR_ATTR_ORIGIN]	= key->origin,
	};
	enum ncr_attr attr;

	for (attr = NCR_ATTR_TYPE; attr < ARRAY_SIZE(description); attr++) {
		if (attrs & BIT_ULL(attr))
			ncr_stream_put_u32(stream, attr, description[attr]);
	}
	for (attr = NCR_FIRST_PART; attr <= NCR_LAST_PART; attr++) {
		struct ncr_bytes part = ncr_key_bytes(key, attr);

		if ((attrs & BIT_ULL(attr)) && part.data)
			ncr_stream_put(stream, attr, part.data, part.len);
	}
	write_restrictions(&key->policy, stream, attrs);
	if ((attrs & ATTR(GATED_SECRET)) && key->gate) {
		struct ncr_bytes secret = key->gate->secret;

		ncr_stream_put(stream, NCR_ATTR_GATED_SECRET, secret.data, secret.len);
	}
}
