// SPDX-License-Identifier: GPL-2.0-only
/*
 * A gated key's secret components as they rest: the descriptor of a KEK set, a
 * wrapped directory key, and the components' attributes under that key's AES-SIV.
 * Documentation/formats.md describes it; stored keys rely on every byte.
 */

#include <linux/user_namespace.h>

#include "base/request.h"
#include "base/wipe.h"
#include "directory/set.h"
#include "gated_secret.h"
#include "key/key.h"

/* A set is open only for one call, so that its directory key is wiped straight away. */
static void close_set(struct ncr_set *set)
{
	if (!IS_ERR(set))
		ncr_set_close(set);
}

DEFINE_FREE(set, struct ncr_set *, close_set(_T))

static struct ncr_siv_context context_of(const struct ncr_key *key)
{
	struct ncr_bytes public = ncr_key_public_value(key);

	return (struct ncr_siv_context){ "gated key", public.data, public.len };
}

static int gated_encrypt(const struct ncr_key *key, const struct ncr_stream *plain,
			 struct ncr_stream *secret)
{
	struct ncr_set *set __free(set) = ncr_set_open(secret->data, secret->len, NULL, NULL, NULL);
	struct ncr_dirkey *dirkey = ncr_stream_extend(secret, sizeof(*dirkey));
	u8 *text = ncr_stream_extend(secret, NCR_SIV_SIZE + plain->len);
	struct ncr_siv_context context = context_of(key);

	if (IS_ERR(set))
		return PTR_ERR(set);
	if (!dirkey || !text)
		return -E2BIG;
	return ncr_dirkey_create(set, dirkey) ?:
	       ncr_dirkey_encrypt(set, dirkey, &context, plain->data, plain->len, text);
}

/* @secret is empty. */
int ncr_gated_secret_make(const struct ncr_key *key, struct ncr_stream *secret)
{
	struct ncr_stream *plain __free(wipe) = ncr_stream_new();
	struct ncr_kek_ref kek;
	int len;

	if (!plain)
		return -ENOMEM;
	len = ncr_token_user_kek(key->policy.owner, &kek) ?:
	      ncr_set_make(key->policy.owner, &kek, 1, secret->data);
	if (len < 0)
		return len;
	secret->len = len;
	ncr_key_write(key, plain, NCR_SECRET_ATTRS, &init_user_ns);
	return gated_encrypt(key, plain, secret);
}

/* Whoever has the master key can write one, so it is checked before anything relies on it. */
int ncr_gated_secret_check(struct ncr_bytes secret)
{
	const struct ncr_descriptor *set = (const void *)secret.data;

	if (secret.len < sizeof(*set) ||
	    secret.len < ncr_descriptor_size(set) + NCR_DIRKEY_SIZE + NCR_SIV_SIZE)
		return -EBADMSG;
	return ncr_descriptor_check(set, ncr_descriptor_size(set)) ?: set->local ? -EBADMSG : 0;
}

/* Appends the secret components to @plain. */
static int gated_decrypt(const struct ncr_key *key, struct ncr_bytes secret,
			 struct ncr_stream *plain)
{
	size_t set_len = ncr_descriptor_size((const void *)secret.data);
	struct ncr_set *set __free(set) = ncr_set_open(secret.data, set_len, NULL, NULL, NULL);
	const struct ncr_dirkey *dirkey = (const void *)(secret.data + set_len);
	size_t len = secret.len - set_len - sizeof(*dirkey);
	struct ncr_siv_context context = context_of(key);

	if (IS_ERR(set))
		return PTR_ERR(set);
	if (len - NCR_SIV_SIZE > sizeof(plain->data) - plain->len)
		return -EBADMSG;
	return ncr_dirkey_decrypt(set, dirkey, &context, dirkey + 1, len,
				  ncr_stream_extend(plain, len - NCR_SIV_SIZE));
}

/* The public components are @key's own, so the two keys cannot differ in size. */
static int gated_restore(struct ncr_key *whole, const struct ncr_stream *plain)
{
	/* It stands in for a call, which netauth.ko does not make. */
	struct ncr_request *req __free(kfree) = kzalloc(sizeof(*req), GFP_KERNEL);
	int err;

	if (!req)
		return -ENOMEM;
	err = ncr_attrs_parse(req, &req->attrs, plain->data, plain->len) ?:
	      ncr_key_restore(req, whole, &req->attrs);
	return err && err != -ENOMEM ? -EBADMSG : err;
}

/* A new key that has @key's public components, and the secret ones too. */
struct ncr_key *ncr_gated_secret_open(const struct ncr_key *key, struct ncr_bytes secret)
{
	struct ncr_key *whole = ncr_key_new(key->type, &key->policy, key->origin);
	struct ncr_stream *plain __free(wipe) = ncr_stream_new();
	int err = -ENOMEM;

	if (whole && plain) {
		ncr_key_write(key, plain, ATTR(BITS) | NCR_PART_ATTRS, &init_user_ns);
		err = gated_decrypt(key, secret, plain) ?: gated_restore(whole, plain);
	}
	if (!err)
		return whole;
	ncr_key_put(whole);
	return ERR_PTR(err == -EIO ? -EBADMSG : err);
}
