// SPDX-License-Identifier: GPL-2.0-only
/* Making a new set of KEKs. */

#include <linux/completion.h>
#include <linux/cred.h>
#include <linux/uaccess.h>

#include "base/request.h"
#include "key/handle.h"
#include "local.h"
#include "set.h"

/* The asker may be killed, so it and the request each have a reference. */
struct order {
	refcount_t ref;
	struct completion done;
	int result;
	u8 descriptor[NCR_SET_MAX_SIZE] __aligned(__alignof__(struct ncr_descriptor));
};

static void order_put(struct order *order)
{
	if (refcount_dec_and_test(&order->ref))
		kfree(order);
}

static void order_done(void *context, int err, const u8 *reply, size_t len)
{
	struct order *order = context;

	if (!err && len <= sizeof(order->descriptor))
		memcpy(order->descriptor, reply, len);
	order->result = err ?: (len <= sizeof(order->descriptor) ? (int)len : -EIO);
	complete(&order->done);
	order_put(order);
}

static int collect_reply(struct order *order, const struct ncr_kek_ref *keks, unsigned int count)
{
	const struct ncr_descriptor *made = (struct ncr_descriptor *)order->descriptor;

	if (wait_for_completion_killable(&order->done))
		return -EINTR;
	if (order->result < 0)
		return order->result;
	if (ncr_descriptor_check(made, order->result) || made->local || made->count != count ||
	    memcmp(made->keks, keks, count * sizeof(*keks)))
		return -EIO;
	return order->result;
}

int ncr_set_make(kuid_t uid, const struct ncr_kek_ref *keks, unsigned int count,
		 u8 descriptor[NCR_SET_MAX_SIZE])
{
	struct order *order = kzalloc(sizeof(*order), GFP_KERNEL_ACCOUNT);
	int result;

	if (!order)
		return -ENOMEM;
	refcount_set(&order->ref, 2);
	init_completion(&order->done);
	result = ncr_token_ask(uid, keks, count, NCR_TOKEN_MAKE_SET, keks, count * sizeof(*keks),
			       order_done, order);
	if (result) {
		kfree(order);
		return result;
	}
	result = collect_reply(order, keks, count);
	if (result > 0)
		memcpy(descriptor, order->descriptor, result);
	order_put(order);
	return result;
}

static int explain_refusal(struct ncr_request *req, int err)
{
	if (err == -EAGAIN)
		return ncr_fail(req, -ENOMEDIUM, "the token is away, or has let a lease lapse");
	if (err == -EACCES)
		return ncr_fail(req, -ENXIO, "no token of this user offers all of those KEKs");
	if (err == -EDQUOT)
		return ncr_fail(req, err, "too many requests wait for the token");
	if (err == -EIO)
		return ncr_fail(req, err, "the token's answer makes no sense");
	return err;
}

static int make_on_token(struct ncr_request *req, u8 *descriptor)
{
	struct ncr_kek_ref keks[NCR_SET_MAX_KEKS];
	unsigned int count = req->in.len / sizeof(*keks);

	if (!count || req->in.len > sizeof(keks) || req->in.len % sizeof(*keks))
		return ncr_fail(req, -EMSGSIZE, "a set has from 1 to %u KEKs, of %zu bytes each",
				NCR_SET_MAX_KEKS, sizeof(*keks));
	if (copy_from_user(keks, req->in.addr, req->in.len))
		return -EFAULT;
	if (!ncr_keks_are_distinct(keks, count))
		return ncr_fail(req, -EINVAL, "a KEK is named twice");
	return explain_refusal(req, ncr_set_make(current_euid(), keks, count, descriptor));
}

static struct ncr_key *request_kek(struct ncr_request *req)
{
	if (!req->attrs.tb[NCR_ATTR_KEY])
		return NULL;
	if (req->attrs.tb[NCR_ATTR_INPUT])
		return ERR_PTR(ncr_fail(req, -EINVAL, "a set has a local key or KEKs, not both"));
	return ncr_request_key_for(req, NCR_ATTR_KEY, NCR_PURPOSE_DIRECTORY);
}

static int first_key(const u8 *descriptor, size_t len, struct ncr_key *kek, struct ncr_dirkey *key)
{
	struct ncr_set *set = ncr_set_open(descriptor, len, kek, NULL, NULL);
	int err;

	if (IS_ERR(set))
		return PTR_ERR(set);
	err = ncr_dirkey_create(set, key);
	ncr_set_close(set);
	return err;
}

long ncr_call_kek_set_create(struct ncr_request *req)
{
	u8 *out __free(kfree) = kmalloc(NCR_SET_MAX_SIZE + NCR_DIRKEY_SIZE, GFP_KERNEL_ACCOUNT);
	struct ncr_key *kek = request_kek(req);
	int len;

	if (IS_ERR(kek))
		return PTR_ERR(kek);
	if (!out)
		return -ENOMEM;
	len = kek ? ncr_local_make(kek, out) : make_on_token(req, out);
	if (len < 0)
		return len;
	return explain_refusal(req, first_key(out, len, kek, (struct ncr_dirkey *)(out + len))) ?:
	       ncr_request_write(req, out, len + NCR_DIRKEY_SIZE) ?: len + NCR_DIRKEY_SIZE;
}
