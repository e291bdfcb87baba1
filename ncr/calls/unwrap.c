// SPDX-License-Identifier: GPL-2.0-only
/* Taking in wrapped keys: our own, which bring their flags, and bare ones. */

#include <linux/cred.h>

#include "base/request.h"
#include "base/wipe.h"
#include "calls.h"
#include "key/access.h"
#include "key/handle.h"
#include "key/key.h"
#include "key/tally.h"
#include "ops/pkcs8.h"
#include "ops/wrapper.h"

/* Whether a bare key under @kek can only be one that the caller could read before. */
static bool guards_no_bare_secret(const struct ncr_key *kek)
{
	return kek->policy.flags & NCR_KEY_UNTRUSTED ||
	       (kek->class == NCR_CLASS_SECRET && kek->origin == NCR_ORIGIN_GENERATED);
}

static bool type_matches(const struct ncr_key_type *type, u32 id)
{
	return id == ncr_key_type_id(type) || (id == NCR_TYPE_DH && type->prime);
}

static int import_pkcs8(struct ncr_request *req, struct ncr_key *key, struct ncr_bytes der)
{
	struct ncr_stream *stream __free(wipe) = ncr_stream_new();
	const struct ncr_key_type *type;
	struct ncr_attrs attrs;
	int err;

	if (!stream)
		return -ENOMEM;
	err = ncr_pkcs8_read(der, stream);
	if (err)
		return ncr_fail(req, err, "this is no PKCS#8 key of RSA, EC, Ed25519 or X25519");
	err = ncr_attrs_parse(req, &attrs, stream->data, stream->len);
	if (err)
		return err;

	type = ncr_key_type_get(ncr_attr_u32(&attrs, NCR_ATTR_TYPE, 0));
	if (type->family != key->type->family)
		return ncr_fail(req, -EMEDIUMTYPE, "the wrapped key's type is %s", type->name);
	key->type = type;
	return ncr_key_import(req, key, &attrs);
}

static long unwrap_bare(struct ncr_request *req, const struct ncr_key *kek, struct ncr_bytes text)
{
	const u64 needed = ATTR(TYPE) | ATTR(FLAGS);
	struct ncr_key *key;
	int err;

	if (~req->attrs.present & needed)
		return ncr_fail(req, -ENODATA,
				"the wrapped key is bare, so its type and flags must be given");
	key = ncr_key_begin(req, NCR_ORIGIN_UNWRAPPED);
	if (IS_ERR(key))
		return PTR_ERR(key);
	/* That makes a decryption key of the wrapping key. */
	if (key->policy.flags & NCR_KEY_EXPORTABLE && !guards_no_bare_secret(kek) &&
	    !ncr_access_is_admin())
		return ncr_fail(req, -EPERM,
				"under this wrapping key, only the administrator may make a bare key exportable");

	ncr_policy_mark_external(&key->policy);
	if (key->class == NCR_CLASS_SECRET)
		err = ncr_key_set_secret(req, key, text.data, text.len);
	else
		err = import_pkcs8(req, key, text);
	return err ?: ncr_file_add_key(req, key);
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

static long unwrap_native(struct ncr_request *req, struct ncr_bytes body, bool external)
{
	const struct ncr_key_type *type;
	struct ncr_policy policy;
	struct ncr_attrs attrs;
	struct ncr_key *key;
	int err;

	err = ncr_attrs_parse(req, &attrs, body.data, body.len) ?:
	      ncr_attrs_expect(req, attrs.present, NCR_WRAPPED_ATTRS, NCR_WRAPPED_VALUES);
	if (err)
		return ncr_stored_error(err);
	type = ncr_key_type_find(req, &attrs);
	if (IS_ERR(type))
		return ncr_stored_error(PTR_ERR(type));

	err = unwrapped_policy(req, &attrs, type, &policy);
	if (err)
		return err;
	if (external)
		ncr_policy_mark_external(&policy);
	if (!type_matches(type, ncr_attr_u32(&req->attrs, NCR_ATTR_TYPE, ncr_key_type_id(type))))
		return ncr_fail(req, -EMEDIUMTYPE, "the wrapped key's type is %s", type->name);

	key = ncr_request_new_key(req, type, &policy, NCR_ORIGIN_UNWRAPPED);
	if (IS_ERR(key))
		return PTR_ERR(key);
	/* Wrapping and unwrapping a stored key must not end its count. Data keys are too many. */
	return ncr_access_type(req, type) ?: ncr_key_import(req, key, &attrs) ?:
	       ncr_tally_attach(key, key->class == NCR_CLASS_PRIVATE) ?: ncr_file_add_key(req, key);
}

long ncr_call_unwrap(struct ncr_request *req)
{
	u8 *data __free(wipe) = NULL;
	const struct ncr_wrapper *wrapper;
	struct ncr_bytes text;
	struct ncr_key *kek;
	int result;

	wrapper = ncr_wrapper_find(req, NCR_KEY_UNWRAP, &kek);
	if (IS_ERR(wrapper))
		return PTR_ERR(wrapper);
	data = ncr_request_input(req);
	if (IS_ERR(data))
		return PTR_ERR(data);

	result = ncr_tally_use(req, kek, NCR_KEY_UNWRAP) ?:
		 wrapper->unwrap(req, kek, data, req->in.len, &text) ?:
		 ncr_payload_open(req, NCR_PAYLOAD_KEY, &text);
	if (result == -EBADMSG)
		return ncr_fail(req, result, "the data is damaged, or another key wrapped it");
	if (result < 0)
		return result;
	if (!result)
		return unwrap_bare(req, kek, text);
	return unwrap_native(req, text, wrapper->public || kek->policy.flags & NCR_KEY_UNTRUSTED);
}
