// SPDX-License-Identifier: GPL-2.0-only
/* Moving keys between hosts, with their type and flags. Documentation/formats.md has the format. */

#include <linux/cred.h>

#include "base/request.h"
#include "base/wipe.h"
#include "calls.h"
#include "key/access.h"
#include "key/handle.h"
#include "key/key.h"
#include "key/limits.h"
#include "key/tally.h"
#include "ops/algorithm.h"
#include "ops/wrapper.h"

/* That of RSA-3072. No RSA key is as strong as AES-256, which needs a way to travel too. */
#define RSA_WRAPS_ANYTHING_STRENGTH 128

/* Finds the algorithm and the wrapping key, for @use. */
const struct ncr_wrapper *ncr_wrapper_find(struct ncr_request *req, u32 use, struct ncr_key **kek)
{
	const struct ncr_algorithm_type *alg = ncr_algorithm_find(req);
	int err;

	if (IS_ERR(alg))
		return ERR_CAST(alg);
	if (!alg->wrapper)
		return ERR_PTR(ncr_algorithm_refuse(req, alg));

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

/* Whoever unwraps a key owns it, with none of its limits. */
static int check_release(struct ncr_request *req, const struct ncr_key *kek,
			 const struct ncr_key *key)
{
	if (kek->policy.flags & NCR_KEY_UNTRUSTED)
		return ncr_fail(req, -EPERM,
				"an ordinary user brought the wrapping key in, so it wraps only exportable keys, bare");
	if (!uid_eq(key->policy.owner, current_euid()))
		return ncr_access_admin(req, "wrap another user's key");
	if (ncr_limits_any(&key->policy))
		return ncr_access_admin(req, "wrap a key that has limits or is audited");
	return 0;
}

static long wrap_bytes(struct ncr_request *req, const struct ncr_wrapper *wrapper,
		       struct ncr_key *kek, struct ncr_bytes plain)
{
	struct ncr_stream *out __free(wipe) = ncr_stream_new();

	if (!out)
		return -ENOMEM;
	return ncr_tally_use(req, kek, NCR_KEY_WRAP) ?: wrapper->wrap(req, kek, plain, out) ?:
	       ncr_request_write(req, out->data, out->len) ?: out->len;
}

static long wrap_key(struct ncr_request *req, const struct ncr_wrapper *wrapper,
		     struct ncr_key *kek)
{
	struct ncr_key *key = ncr_request_key(req, NCR_ATTR_KEY, NCR_KEY_WRAPPABLE);
	struct ncr_stream *plain __free(wipe) = ncr_stream_new();
	struct ncr_payload *payload;
	int err;

	if (!plain)
		return -ENOMEM;
	err = PTR_ERR_OR_ZERO(key) ?: check_release(req, kek, key) ?:
	      check_strength(req, kek, key) ?: ncr_tally_use(req, key, NCR_KEY_WRAPPABLE);
	if (err)
		return err;

	payload = ncr_stream_extend(plain, sizeof(*payload));
	ncr_key_write(key, plain, NCR_WRAPPED_ATTRS | NCR_WRAPPED_VALUES, &init_user_ns);
	ncr_payload_init(payload, NCR_PAYLOAD_KEY, plain->len - sizeof(*payload));
	ncr_stream_extend(plain, -plain->len % NCR_WRAP_ALIGN);
	return wrap_bytes(req, wrapper, kek, (struct ncr_bytes){ plain->data, plain->len });
}

static long wrap_bare(struct ncr_request *req, const struct ncr_wrapper *wrapper,
		      struct ncr_key *kek)
{
	u8 *data __free(wipe) = ncr_request_input(req);
	struct ncr_bytes plain = { data, req->in.len };

	if (IS_ERR(data))
		return PTR_ERR(data);
	if (!plain.len || plain.len > NCR_MAX_PUBLIC)
		return ncr_fail(req, -EMSGSIZE, "a bare key has 1 to %u bytes", NCR_MAX_PUBLIC);
	/* It could unwrap as a trusted wrapping key, of the caller's choosing. */
	if (ncr_payload_is_native(plain))
		return ncr_fail(req, -EPERM, "a bare key may not look like one that NCR wrapped");
	return wrap_bytes(req, wrapper, kek, plain);
}

long ncr_call_wrap(struct ncr_request *req)
{
	u64 given = req->attrs.present & (ATTR(KEY) | ATTR(INPUT));
	const struct ncr_wrapper *wrapper;
	struct ncr_key *kek;
	int err;

	err = ncr_attrs_expect(req, given, given == ATTR(INPUT) ? given : ATTR(KEY), 0);
	if (err)
		return err;
	wrapper = ncr_wrapper_find(req, NCR_KEY_WRAP, &kek);
	if (IS_ERR(wrapper))
		return PTR_ERR(wrapper);
	return given == ATTR(KEY) ? wrap_key(req, wrapper, kek) : wrap_bare(req, wrapper, kek);
}
