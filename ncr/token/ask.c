// SPDX-License-Identifier: GPL-2.0-only
/* Asking a token for something, and handing its reply over. */

#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "ask.h"
#include "backend/backend.h"
#include "exchange.h"
#include "presence.h"
#include "registry.h"
#include "state.h"

#define MAX_BACKLOG 1024

/* The caller fills in the body. A file system may call this with its locks held. */
struct ncr_exchange *ncr_ask_new(enum ncr_wire_service service, size_t len)
{
	unsigned int flags = memalloc_nofs_save();
	struct ncr_exchange *exchange = kvzalloc(struct_size(exchange, body, len), GFP_KERNEL);

	memalloc_nofs_restore(flags);
	if (!exchange)
		return NULL;
	exchange->len = len;
	exchange->service = service;
	init_completion(&exchange->finished);
	return exchange;
}

void ncr_ask_free(struct ncr_exchange *exchange)
{
	if (!exchange)
		return;
	kvfree_sensitive(exchange->reply, exchange->reply_len);
	kvfree(exchange);
}

/* For a request that needs no lease. -EAGAIN if the token is not present throughout. */
int ncr_ask_and_wait(struct ncr_token *token, struct ncr_exchange *exchange)
{
	bool present;

	ncr_token_begin_update(token);
	present = token->present;
	if (present)
		ncr_exchange_add(token, exchange);
	ncr_token_commit_update(token);
	if (!present)
		return -EAGAIN;

	if (wait_for_completion_killable(&exchange->finished)) {
		ncr_token_begin_update(token);
		if (!list_empty(&exchange->node))
			ncr_exchange_finish(token, exchange, -EINTR);
		ncr_token_commit_update(token);
	}
	return exchange->err;
}

/*
 * These requests outlive their askers, and a user's token may never answer them.
 * A long one only fetches ahead, so it leaves room for those that somebody awaits.
 */
static int check_room(const struct ncr_token *token, const struct ncr_exchange *exchange)
{
	unsigned int most = exchange->len > NCR_WIRE_FRAGMENT ? MAX_BACKLOG / 2 : MAX_BACKLOG;

	return token->backlog < most ? 0 : -EDQUOT;
}

static int offer_request(struct ncr_token *token, struct ncr_exchange *exchange)
{
	int err;

	ncr_token_begin_update(token);
	err = ncr_presence_access(token, exchange->keks, exchange->kek_count) ?:
	      check_room(token, exchange);
	if (!err)
		ncr_exchange_add(token, exchange);
	ncr_token_commit_update(token);
	return err;
}

int ncr_token_ask(kuid_t uid, const struct ncr_kek_ref *keks, unsigned int count,
		  enum ncr_token_service service, const void *body, size_t len,
		  ncr_token_done_t *done, void *context)
{
	struct ncr_exchange *exchange __free(exchange) = NULL;
	struct ncr_token *token __free(token) = NULL;
	int err = -EACCES;

	if (WARN_ON_ONCE(!count || count > NCR_SET_MAX_KEKS || len > NCR_WIRE_MAX_MESSAGE))
		return -EINVAL;
	exchange = ncr_ask_new((enum ncr_wire_service)service, len);
	if (!exchange)
		return -ENOMEM;
	memcpy(exchange->body, body, len);
	memcpy(exchange->keks, keks, count * sizeof(*keks));
	exchange->kek_count = count;
	exchange->done = done;
	exchange->context = context;

	while (ncr_registry_next(uid, &token)) {
		int result = offer_request(token, exchange);

		if (!result) {
			exchange = NULL;
			return 0;
		}
		if (result != -EACCES && err != -EDQUOT)
			err = result;
	}
	return err;
}

void ncr_ask_deliver(struct work_struct *done_work)
{
	struct ncr_token *token = container_of(done_work, struct ncr_token, done_work);
	struct ncr_exchange *exchange, *next;
	LIST_HEAD(finished);

	mutex_lock(&token->lock);
	list_splice_init(&token->finished, &finished);
	mutex_unlock(&token->lock);

	list_for_each_entry_safe(exchange, next, &finished, node) {
		exchange->done(exchange->context, exchange->err, exchange->reply,
			       exchange->err ? 0 : exchange->reply_len);
		ncr_ask_free(exchange);
		cond_resched();
	}
	ncr_wipe_stack(0);
}

static int find_user_kek(struct ncr_token *token, struct ncr_kek_ref *kek)
{
	struct ncr_exchange *exchange __free(exchange) = ncr_ask_new(NCR_SERVICE_LIST_KEKS, 0);
	const struct ncr_kek_info *info, *best = NULL;
	size_t count;
	int err;

	err = exchange ? ncr_ask_and_wait(token, exchange) : -ENOMEM;
	if (err)
		return err;

	info = (const void *)exchange->reply;
	for (count = exchange->reply_len / sizeof(*info); count--; info++) {
		if (info->kind == NCR_KEK_USER && !(info->flags & NCR_KEK_RETIRED) &&
		    (!best || (best->flags & ~info->flags & NCR_KEK_TRUSTED)))
			best = info;
	}
	if (!best)
		return -EACCES;
	*kek = best->kek;
	return 0;
}

int ncr_token_user_kek(kuid_t uid, struct ncr_kek_ref *kek)
{
	struct ncr_token *token __free(token) = NULL;
	int err = -EACCES;

	while (ncr_registry_next(uid, &token)) {
		int result = find_user_kek(token, kek);

		if (result == -EAGAIN)
			err = result;
		else if (result != -EACCES)
			return result;
	}
	return err;
}
