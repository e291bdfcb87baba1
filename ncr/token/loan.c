// SPDX-License-Identifier: GPL-2.0-only
/* A token that has no device: its KEKs are lent to this module for a while. */

#include <linux/file.h>
#include <linux/poll.h>
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "backend/backend.h"
#include "loan.h"
#include "presence.h"
#include "registry.h"
#include "state.h"

#define DEVICE_LOOK_MS 500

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

/* Looking now and then needs no place on the device's wait queue, whose life is not ours. */
bool ncr_loan_is_unplugged(const struct ncr_token *token)
{
	return token->loan && token->loan->device &&
	       vfs_poll(token->loan->device, NULL) & (EPOLLHUP | EPOLLERR);
}

ktime_t ncr_loan_next_look(const struct ncr_token *token)
{
	if (!token->loan || !token->loan->device)
		return KTIME_MAX;
	return ktime_add_ms(ktime_get_boottime(), DEVICE_LOOK_MS);
}

static void loan_free(struct ncr_loan *loan)
{
	if (loan->device)
		fput(loan->device);
	loan->ops->free(loan);
}

void ncr_loan_end(struct ncr_token *token)
{
	if (!token->loan)
		return;
	loan_free(token->loan);
	token->loan = NULL;
	if (token->stays)
		return;
	refcount_inc(&token->ref);
	queue_work(ncr_token_queue, &token->removal_work);
}

void ncr_loan_remove_token(struct work_struct *removal_work)
{
	struct ncr_token *token = container_of(removal_work, struct ncr_token, removal_work);

	ncr_registry_remove(token);
	ncr_token_put(token);
}

static int take_device(struct ncr_loan *loan, const struct ncr_loan_request *request)
{
	if (!(request->flags & NCR_LOAN_DEVICE))
		return 0;
	loan->device = fget(request->device);
	return loan->device && S_ISCHR(file_inode(loan->device)->i_mode) ? 0 : -EBADF;
}

/* Returns whether the token has taken @loan over, or an error. */
static int start_loan(struct ncr_token *token, struct ncr_loan *loan,
		      const struct ncr_loan_request *request)
{
	if (token->host_key || (token->is_lent && !token->stays))
		return -EBUSY;
	token->is_lent = true;
	token->stays = request->flags & NCR_LOAN_STAYS;
	strscpy(token->cert.name, request->name);
	token->cert.not_after = cpu_to_le64(request->expires);
	if (!loan->count && (!loan->device || token->present))
		return false;
	if (token->held || token->removed)
		return -ENOMEDIUM;

	ncr_token_end_session(token);
	token->loan = loan;
	if (loan->count)
		ncr_presence_lend(token, ktime_set(request->seconds, 0));
	else
		token->absence = NCR_TOKEN_LOCKED;
	return true;
}

int ncr_token_lend(kuid_t uid, struct ncr_loan *loan, const struct ncr_loan_request *request)
{
	struct ncr_token *token __free(token) = NULL;
	u8 key[NCR_WIRE_KEY_SIZE];
	int taken;

	get_random_bytes(key, sizeof(key));
	token = ERR_PTR(take_device(loan, request)) ?:
		ncr_registry_enrol(uid, request->flags & NCR_LOAN_STAYS ? request->key : key);
	taken = PTR_ERR_OR_ZERO(token);
	if (!taken) {
		ncr_token_begin_update(token);
		taken = start_loan(token, loan, request);
		ncr_token_commit_update(token);
	}
	if (taken <= 0)
		loan_free(loan);
	return taken < 0 ? taken : token->id;
}
