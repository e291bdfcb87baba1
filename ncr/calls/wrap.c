// SPDX-License-Identifier: GPL-2.0-only
/* Moving keys between hosts, with their type and flags. Documentation/formats.md has the format. */

#include <linux/cred.h>

#include "base/request.h"
#include "base/wipe.h"
#include "calls.h"
#include "file.h"
#include "key/access.h"
#include "key/handle.h"
#include "key/key.h"
#include "ops/algorithm.h"
#include "ops/wrapper.h"

/* Owners and groups mean nothing on another host, and stay behind. */
#define WRAPPED_ATTRS	(ATTR(TYPE) | ATTR(FLAGS) | ATTR(PURPOSE))
#define VALUE_ATTRS	(NCR_PART_ATTRS | ATTR(RSA_PSS))

/* That of RSA-3072. No RSA key is as strong as AES-256, which needs a way to travel too. */
#define RSA_WRAPS_ANYTHING_STRENGTH 128

/* Finds the algorithm and the wrapping key, for @use. */
static const struct ncr_wrapper *find_wrapper(struct ncr_request *req, u32 use,
					      struct ncr_key **kek)
{
	const struct ncr_algorithm_type *alg = ncr_algorithm_find(req);
	int err;

	if (IS_ERR(alg))
		return ERR_CAST(alg);
	if (!alg->wrapper)
		return ERR_PTR(ncr_algorithm_refuse(req, alg));
	err = ncr_access_admin(req, "wrap and unwrap keys");
	if (err)
		return ERR_PTR(err);

	req->wipe_stack = true;
	*kek = ncr_request_key(req, NCR_ATTR_WRAPPING_KEY, use);
	err = PTR_ERR_OR_ZERO(*kek) ?: ncr_algorithm_check_key(req, alg, *kek);
	return err ? ERR_PTR(err) : alg->wrapper;
}

static int check_strength(struct ncr_request *req, const struct ncr_key *kek,
			  const struct ncr_key *key)
{
	unsigned int strength = ncr_key_type_strength(kek->type, kek->bits);

	if (ncr_key_type_id(kek->type) == NCR_TYPE_RSA && strength >= RSA_WRAPS_ANYTHING_STRENGTH)
		return 0;
	if (strength >= ncr_key_type_strength(key->type, key->bits))
		return 0;
	return ncr_fail(req, -EFBIG,
			"a %u-bit %s key is too weak to wrap this key; use AES-256 or RSA-3072",
			kek->bits, kek->type->name);
}

static long wrap_key(struct ncr_request *req, const struct ncr_wrapper *wrapper,
		     struct ncr_key *kek, const struct ncr_key *key)
{
	struct ncr_stream *plain __free(wipe) = ncr_stream_new();
	struct ncr_stream *out __free(wipe) = ncr_stream_new();
	struct ncr_payload *payload;

	if (!plain || !out)
		return -ENOMEM;
	payload = ncr_stream_extend(plain, sizeof(*payload));
	ncr_key_write(key, plain, WRAPPED_ATTRS | VALUE_ATTRS, &init_user_ns);
	ncr_payload_init(payload, NCR_PAYLOAD_KEY, plain->len - sizeof(*payload));
	ncr_stream_extend(plain, -plain->len % NCR_WRAP_ALIGN);

	return wrapper->wrap(req, kek, (struct ncr_bytes){ plain->data, plain->len }, out) ?:
	       ncr_request_write(req, out->data, out->len) ?: out->len;
}

long ncr_call_wrap(struct ncr_request *req)
{
	const struct ncr_wrapper *wrapper;
	struct ncr_key *kek, *key;

	wrapper = find_wrapper(req, NCR_KEY_WRAP, &kek);
	if (IS_ERR(wrapper))
		return PTR_ERR(wrapper);
	key = ncr_request_key(req, NCR_ATTR_KEY, NCR_KEY_WRAPPABLE);
	if (IS_ERR(key))
		return PTR_ERR(key);
	return check_strength(req, kek, key) ?: wrap_key(req, wrapper, kek, key);
}

static long unwrap_bare(struct ncr_request *req, struct ncr_bytes secret)
{
	const u64 needed = ATTR(TYPE) | ATTR(FLAGS);
	struct ncr_key *key;

	if (~req->attrs.present & needed)
		return ncr_fail(req, -ENODATA,
				"NCR did not wrap this key, so its type and flags must be given");
	key = ncr_key_begin(req, NCR_ORIGIN_UNWRAPPED);
	if (IS_ERR(key))
		return PTR_ERR(key);
	/* That would make a decryption key of the wrapping key. */
	if (key->policy.flags & NCR_KEY_EXPORTABLE)
		return ncr_fail(req, -EPERM, "a key from a bare payload cannot be exportable");

	key->policy.flags |= NCR_KEY_EXTERNAL;
	return ncr_key_set_secret(req, key, secret.data, secret.len) ?: ncr_file_add_key(req, key);
}

/* The payload's policy, as the request narrows it. */
static int unwrapped_policy(struct ncr_request *req, const struct ncr_attrs *attrs,
			    const struct ncr_key_type *type, struct ncr_policy *policy)
{
	int err;

	ncr_policy_init(policy);
	err = ncr_policy_read(req, policy, attrs, &init_user_ns);
	if (err)
		return ncr_stored_error(err);
	policy->flags &= ~NCR_KEY_GROUP;

	/* Or a file could plant a wrapping key on an administrator who expected another kind. */
	if (policy->purpose != ncr_attr_u32(&req->attrs, NCR_ATTR_PURPOSE, NCR_PURPOSE_GENERAL))
		return ncr_fail(req, -EPERM,
				"the wrapped key is %s wrapping key, against what was asked",
				policy->purpose == NCR_PURPOSE_WRAPPING ? "a" : "no");
	return ncr_policy_narrow(req, type, policy);
}

static bool type_matches(const struct ncr_key_type *type, u32 id)
{
	return id == ncr_key_type_id(type) || (id == NCR_TYPE_DH && type->prime);
}

static long unwrap_native(struct ncr_request *req, struct ncr_bytes body, bool external)
{
	const struct ncr_key_type *type;
	struct ncr_policy policy;
	struct ncr_attrs attrs;
	struct ncr_key *key;
	int err;

	err = ncr_attrs_parse(req, &attrs, body.data, body.len) ?:
	      ncr_attrs_expect(req, attrs.present, WRAPPED_ATTRS, VALUE_ATTRS);
	if (err)
		return ncr_stored_error(err);
	type = ncr_key_type_find(req, &attrs);
	if (IS_ERR(type))
		return ncr_stored_error(PTR_ERR(type));

	err = unwrapped_policy(req, &attrs, type, &policy);
	if (err)
		return err;
	if (external)
		policy.flags |= NCR_KEY_EXTERNAL;
	if (!type_matches(type, ncr_attr_u32(&req->attrs, NCR_ATTR_TYPE, ncr_key_type_id(type))))
		return ncr_fail(req, -EMEDIUMTYPE, "the wrapped key's type is %s", type->name);

	key = ncr_request_new_key(req, type, &policy, NCR_ORIGIN_UNWRAPPED);
	if (IS_ERR(key))
		return PTR_ERR(key);
	return ncr_access_type(req, type) ?: ncr_key_import(req, key, &attrs) ?:
	       ncr_file_add_key(req, key);
}

long ncr_call_unwrap(struct ncr_request *req)
{
	u8 *data __free(wipe) = NULL;
	const struct ncr_wrapper *wrapper;
	struct ncr_bytes text;
	struct ncr_key *kek;
	int result;

	wrapper = find_wrapper(req, NCR_KEY_UNWRAP, &kek);
	if (IS_ERR(wrapper))
		return PTR_ERR(wrapper);
	data = ncr_request_input(req);
	if (IS_ERR(data))
		return PTR_ERR(data);

	result = wrapper->unwrap(req, kek, data, req->in.len, &text) ?:
		 ncr_payload_open(req, NCR_PAYLOAD_KEY, &text);
	if (result == -EBADMSG)
		return ncr_fail(req, result, "the data is damaged, or another key wrapped it");
	if (result < 0)
		return result;
	return result ? unwrap_native(req, text, wrapper->public) : unwrap_bare(req, text);
}
