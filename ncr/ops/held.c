// SPDX-License-Identifier: GPL-2.0-only
/* Input that is collected before it is used, within the user's limit. */

#include <linux/slab.h>
#include <linux/uaccess.h>

#include "base/account.h"
#include "base/pages.h"
#include "held.h"
#include "key/handle.h"

/* The limit on sessions bounds buffers up to this size, so they cost no shared counter. */
#define FREE_ROOM SZ_4K

static size_t held_cost(size_t room)
{
	return room > FREE_ROOM ? room : 0;
}

static int held_grow(struct ncr_held *held, struct ncr_request *req, size_t room)
{
	size_t extra = held_cost(room) - held_cost(held->room);
	u8 *data;

	held->account = req->file->account;
	if (extra && !ncr_account_charge(held->account, NCR_RESOURCE_BUFFERED, extra))
		return ncr_fail(req, -EDQUOT, "this user has too much input buffered");

	data = kvmalloc(room, GFP_KERNEL_ACCOUNT);
	if (!data) {
		ncr_account_refund(held->account, NCR_RESOURCE_BUFFERED, extra);
		return -ENOMEM;
	}
	if (held->len)
		memcpy(data, held->data, held->len);
	kvfree_sensitive(held->data, held->len);
	held->data = data;
	held->room = room;
	return 0;
}

/* Whether the request's input would fit, for an algorithm that takes any length. */
int ncr_held_check_limit(const struct ncr_held *held, struct ncr_request *req, size_t limit)
{
	if (held->len + req->in.len > limit)
		return ncr_fail(req, -E2BIG, "this algorithm takes at most %zu bytes of input",
				limit);
	return 0;
}

/* Consumes the request's input. The buffer doubles as it fills, but not beyond @limit. */
int ncr_held_append(struct ncr_held *held, struct ncr_request *req, size_t limit)
{
	size_t needed = held->len + req->in.len;
	int err = 0;

	if (needed > held->room || !held->data)
		err = held_grow(held, req, max(needed, min(2 * held->room, limit)));

	while (req->in.len && !err) {
		size_t len = min_t(size_t, req->in.len, SZ_1M);
		u8 *tail = held->data + held->len;

		/* Count it first, so that what a failed copy leaves is wiped too. */
		held->len += len;
		err = copy_from_user(tail, req->in.addr, len) ? -EFAULT : ncr_pages_yield();
		ncr_span_advance(&req->in, len);
	}
	return err;
}

void ncr_held_free(struct ncr_held *held)
{
	if (held_cost(held->room))
		ncr_account_refund(held->account, NCR_RESOURCE_BUFFERED, held->room);
	kvfree_sensitive(held->data, held->len);
}
