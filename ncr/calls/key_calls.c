// SPDX-License-Identifier: GPL-2.0-only
/* The calls that make, describe and close a key. */

#include <linux/cred.h>

#include "base/request.h"
#include "base/wipe.h"
#include "calls.h"
#include "file.h"
#include "gate/gate.h"
#include "key/access.h"
#include "key/handle.h"
#include "key/key.h"
#include "key/tally.h"

/* A key with no value yet, of the type and policy that the request asks for. */
struct ncr_key *ncr_key_begin(struct ncr_request *req, enum ncr_origin origin)
{
	const struct ncr_key_type *type = ncr_key_type_find(req, &req->attrs);
	struct ncr_policy policy;
	int err;

	if (IS_ERR(type))
		return ERR_CAST(type);
	err = ncr_policy_new(req, type, &policy) ?: ncr_access_type(req, type);
	return err ? ERR_PTR(err) : ncr_request_new_key(req, type, &policy, origin);
}

static long generate_key(struct ncr_request *req, enum ncr_class class)
{
	struct ncr_key *key = ncr_key_begin(req, NCR_ORIGIN_GENERATED);

	if (IS_ERR(key))
		return PTR_ERR(key);
	if (key->class != class)
		return ncr_fail(req, -EMEDIUMTYPE, "%s keys %s in pairs", key->type->name,
				class == NCR_CLASS_SECRET ? "come" : "do not come");
	return ncr_key_generate(req, key, &req->attrs) ?: ncr_gate_close(req, key) ?:
	       ncr_file_add_key(req, key);
}

long ncr_call_generate(struct ncr_request *req)
{
	return generate_key(req, NCR_CLASS_SECRET);
}

long ncr_call_generate_pair(struct ncr_request *req)
{
	return generate_key(req, NCR_CLASS_PRIVATE);
}

long ncr_call_import(struct ncr_request *req)
{
	struct ncr_key *key = ncr_key_begin(req, NCR_ORIGIN_IMPORTED);

	if (IS_ERR(key))
		return PTR_ERR(key);
	ncr_policy_mark_external(&key->policy);
	return ncr_key_import(req, key, &req->attrs) ?: ncr_gate_close(req, key) ?:
	       ncr_file_add_key(req, key);
}

long ncr_call_copy(struct ncr_request *req)
{
	struct ncr_key *original = ncr_request_key(req, NCR_ATTR_KEY, NCR_USE_HOLD), *key;
	struct ncr_policy policy;
	int err;

	if (IS_ERR(original))
		return PTR_ERR(original);
	policy = original->policy;
	err = ncr_policy_narrow(req, original->type, &policy);
	if (err)
		return err;

	key = ncr_request_new_key(req, original->type, &policy, original->origin);
	if (IS_ERR(key))
		return PTR_ERR(key);
	err = ncr_key_copy(req, key, original);
	if (err)
		return err;
	/* Or what was used up at the old rate would hold back the new one. */
	if (req->attrs.present & ATTR(LIMITS) && ncr_access_is_admin())
		ncr_tally_renew_rate(key);
	return ncr_file_add_key(req, key);
}

/* A handle belongs to the file, so whoever has the file may close it. */
long ncr_call_close(struct ncr_request *req)
{
	u32 handle = ncr_attr_u32(&req->attrs, NCR_ATTR_KEY, 0);

	if (!ncr_file_close_key(req->file, handle))
		return ncr_fail(req, -ESTALE, "key handle %u is not open", handle);
	return 0;
}

static long describe_key(struct ncr_request *req, const struct ncr_key *key, u64 parts)
{
	struct ncr_stream *reply __free(wipe) = ncr_stream_new();

	if (!reply)
		return -ENOMEM;
	ncr_key_write(key, reply, NCR_DESCRIPTION_ATTRS | parts, current_user_ns());
	return ncr_request_write(req, reply->data, reply->len) ?: reply->len;
}

long ncr_call_info(struct ncr_request *req)
{
	struct ncr_key *key = ncr_request_key(req, NCR_ATTR_KEY, NCR_USE_HOLD);

	return PTR_ERR_OR_ZERO(key) ?: describe_key(req, key, NCR_PART_ATTRS & ~NCR_SECRET_ATTRS);
}

long ncr_call_export(struct ncr_request *req)
{
	struct ncr_key *key = ncr_request_key(req, NCR_ATTR_KEY, NCR_USE_HOLD);
	int err;

	if (IS_ERR(key))
		return PTR_ERR(key);
	err = key->class == NCR_CLASS_PUBLIC ? 0 : ncr_access_key(req, key, NCR_KEY_EXPORTABLE);
	return err ?: ncr_tally_use(req, key, NCR_KEY_EXPORTABLE) ?:
	       describe_key(req, key, NCR_PART_ATTRS);
}

long ncr_call_usage(struct ncr_request *req)
{
	struct ncr_key *key = ncr_request_key(req, NCR_ATTR_KEY, NCR_USE_HOLD);
	struct ncr_key_usage usage;

	if (IS_ERR(key))
		return PTR_ERR(key);
	ncr_tally_read(key, &usage);
	return ncr_request_write(req, &usage, sizeof(usage)) ?: sizeof(usage);
}
