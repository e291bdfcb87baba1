// SPDX-License-Identifier: GPL-2.0-only
/* A token that has no device: its KEKs are lent to this module for a while. */

#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "backend/backend.h"
#include "loan.h"
#include "presence.h"
#include "registry.h"
#include "state.h"

static int list_keks(const struct ncr_loan *loan, u8 *reply)
{
	memcpy(reply, loan->keks, loan->count * sizeof(*loan->keks));
	return loan->count * sizeof(*loan->keks);
}

static int tell_terms(const struct ncr_token *token, u8 *reply)
{
	s64 ms = ktime_ms_delta(token->deadline, ktime_get_boottime());
	const struct ncr_token_terms terms = {
		.unlock = cpu_to_le32(DIV_ROUND_UP(max_t(s64, ms, 1), MSEC_PER_SEC)),
	};

	memcpy(reply, &terms, sizeof(terms));
	return sizeof(terms);
}

static noinline int answer_request(struct ncr_token *token, const struct ncr_exchange *exchange,
				   u8 *reply)
{
	struct ncr_loan *loan = token->loan;

	switch (exchange->service) {
	case NCR_SERVICE_LIST_KEKS:
		return list_keks(loan, reply);
	case NCR_SERVICE_TERMS:
		return tell_terms(token, reply);
	case NCR_SERVICE_ATTEST:
		return -EOPNOTSUPP;
	default:
		return loan->ops->serve(loan, (enum ncr_token_service)exchange->service,
					exchange->body, exchange->len, reply);
	}
}

/* A file system may have asked, with its locks held. */
void ncr_loan_serve(struct ncr_token *token, struct ncr_exchange *exchange)
{
	unsigned int flags = memalloc_nofs_save();
	int len = -ENOMEM;

	exchange->reply = kvzalloc(NCR_LOAN_MAX_REPLY, GFP_KERNEL);
	if (exchange->reply)
		len = ncr_wipe_stack(answer_request(token, exchange, exchange->reply));
	memalloc_nofs_restore(flags);
	/* After a failure too, this is how much will be wiped. */
	exchange->reply_len = len < 0 ? NCR_LOAN_MAX_REPLY : len;
	ncr_exchange_finish(token, exchange, min(len, 0));
}

void ncr_loan_end(struct ncr_token *token)
{
	if (!token->loan)
		return;
	token->loan->ops->free(token->loan);
	token->loan = NULL;
	refcount_inc(&token->ref);
	queue_work(ncr_token_queue, &token->removal_work);
}

void ncr_loan_remove_token(struct work_struct *removal_work)
{
	struct ncr_token *token = container_of(removal_work, struct ncr_token, removal_work);

	ncr_registry_remove(token);
	ncr_token_put(token);
}

int ncr_token_lend(kuid_t uid, struct ncr_loan *loan, const char *name, ktime_t span)
{
	struct ncr_token *token __free(token) = NULL;
	u8 key[NCR_WIRE_KEY_SIZE];

	get_random_bytes(key, sizeof(key));
	token = ncr_registry_enrol(uid, key);
	if (IS_ERR(token)) {
		loan->ops->free(loan);
		return PTR_ERR(token);
	}
	ncr_token_begin_update(token);
	token->is_lent = true;
	token->loan = loan;
	strscpy(token->cert.name, name);
	ncr_presence_lend(token, span);
	ncr_token_commit_update(token);
	return token->id;
}
