// SPDX-License-Identifier: GPL-2.0-only
/* A token's life: when its sessions start and end, and who is told. */

#include <linux/slab.h>

#include "ask.h"
#include "backend/backend.h"
#include "base/compat.h"
#include "base/trace.h"
#include "exchange.h"
#include "loan.h"
#include "power.h"
#include "presence.h"
#include "state.h"
#include "watch.h"

DECLARE_WAIT_QUEUE_HEAD(ncr_token_changed);
BLOCKING_NOTIFIER_HEAD(ncr_token_losses);

struct workqueue_struct *ncr_token_queue;
/* For timers alone, so that polls wait neither for securing nor for memory. */
static struct workqueue_struct *timer_queue;

/* Why there must be no session, or zero. */
static enum ncr_token_state forced_state(const struct ncr_token *token)
{
	if (token->removed)
		return NCR_TOKEN_REMOVED;
	if (token->held)
		return NCR_TOKEN_HELD;
	if (!token->host_key && !token->is_lent)
		return NCR_TOKEN_NO_RELAY;
	return ncr_power_is_suspending() ? NCR_TOKEN_SUSPENDED : 0;
}

void ncr_token_end_session(struct ncr_token *token)
{
	ncr_presence_end(token);
	ncr_exchange_fail_unleased(token);
	ncr_loan_end(token);
	memzero_explicit(&token->link, sizeof(token->link));
	token->absence = NCR_TOKEN_AWAY;
}

/* Polls and requests have 32-bit numbers, and each takes a datagram. */
static void end_session_if_due(struct ncr_token *token)
{
	if (forced_state(token) || ktime_get_boottime() >= token->deadline ||
	    token->link.channel.sent >= U32_MAX || ncr_loan_is_unplugged(token))
		ncr_token_end_session(token);
	if (!forced_state(token) && token->host_key && token->link.phase == NCR_PHASE_IDLE)
		token->link.phase = NCR_PHASE_GREETING;
}

static void log_change(const struct ncr_token *token, enum ncr_token_state state)
{
	static const char *const causes[] = {
		[NCR_TOKEN_AWAY]		= "it does not answer",
		[NCR_TOKEN_NO_RELAY]		= "zia-link has stopped",
		[NCR_TOKEN_HELD]		= "of 'zia lock'",
		[NCR_TOKEN_SUSPENDED]		= "this host is going to sleep",
		[NCR_TOKEN_UNTRUSTED]		= "its certificate is foreign or out of date",
		[NCR_TOKEN_REMOVED]		= "it was removed",
		[NCR_TOKEN_LOCKED]		= "it is locked",
	};
	const char *cause = state < ARRAY_SIZE(causes) ? causes[state] : "it refuses this host";
	uid_t uid = __kuid_val(token->uid);

	if (token->is_lent && state == NCR_TOKEN_AWAY)
		cause = token->stays ? "it was pulled out, or its time is up" : "its time is up";
	if (state == NCR_TOKEN_PRESENT)
		pr_info_ratelimited("ncr: token %u of uid %u is present\n", token->id, uid);
	else if (token->announced.state == NCR_TOKEN_PRESENT)
		pr_info_ratelimited("ncr: token %u of uid %u has left, because %s\n", token->id,
				    uid, cause);
}

static void announce_state(struct ncr_token *token)
{
	struct ncr_token_event event = {
		.token = token->id,
		.state = forced_state(token) ?: token->present ? NCR_TOKEN_PRESENT : token->absence,
		.flags = (ncr_presence_is_securing(token) ? NCR_TOKEN_SECURING : 0) |
			 (token->is_lent ? NCR_TOKEN_LENT : 0) |
			 (token->stays ? NCR_TOKEN_STAYS : 0),
		.kek_count = token->lease_count,
	};
	int i;

	if (event.state == NCR_TOKEN_AWAY && token->unreachable)
		event.flags |= NCR_TOKEN_UNREACHABLE;
	for (i = 0; i < token->lease_count; i++)
		event.leased_count += token->leases[i].granted;
	if (!memcmp(&event, &token->announced, sizeof(event)))
		return;
	trace_ncr_token_state(token->id, __kuid_val(token->uid), event.state, event.leased_count);
	if (event.state != token->announced.state) {
		token->state_since = ktime_get_boottime();
		log_change(token, event.state);
	}
	token->announced = event;
	ncr_watch_post(token->uid, &event);
	wake_up_all(&ncr_token_changed);
}

/* Wakes the relay if something is due now, and sets the timer for whatever comes next. */
static void schedule_next(struct ncr_token *token, ktime_t next)
{
	ktime_t send = token->link.phase == NCR_PHASE_IDLE ? KTIME_MAX :
		       min(token->link.next_send, ncr_exchange_next_send(token));
	bool readable = send <= ktime_get_boottime();

	WRITE_ONCE(token->readable, readable);
	if (readable || token->removed)
		wake_up_interruptible(&token->relay_wait);
	else
		next = min(next, send);

	if (next != KTIME_MAX &&
	    (!hrtimer_is_queued(&token->timer) || next != hrtimer_get_expires(&token->timer)))
		hrtimer_start(&token->timer, next, HRTIMER_MODE_ABS);
}

/* The timer may be late, so nobody gets to see a session that should have ended. */
void ncr_token_begin_update(struct ncr_token *token)
{
	mutex_lock(&token->lock);
	end_session_if_due(token);
}

void ncr_token_commit_update(struct ncr_token *token)
{
	ktime_t next;

	end_session_if_due(token);
	next = min(ncr_presence_review(token), ncr_loan_next_look(token));
	if (token->reported != token->losses) {
		token->reported = token->losses;
		ncr_exchange_fail_unleased(token);
		queue_work(ncr_token_queue, &token->loss_work);
	}
	announce_state(token);
	schedule_next(token, next);
	mutex_unlock(&token->lock);
}

void ncr_token_refresh(struct ncr_token *token)
{
	ncr_token_begin_update(token);
	ncr_token_commit_update(token);
}

static enum hrtimer_restart timer_expired(struct hrtimer *timer)
{
	queue_work(timer_queue, &container_of(timer, struct ncr_token, timer)->timer_work);
	return HRTIMER_NORESTART;
}

static void catch_up(struct work_struct *work)
{
	ncr_token_refresh(container_of(work, struct ncr_token, timer_work));
}

static void secure_losses(struct work_struct *work)
{
	struct ncr_token *token = container_of(work, struct ncr_token, loss_work);
	ktime_t start = ktime_get();
	struct ncr_loss lost;
	u64 losses;
	s64 us;

	mutex_lock(&token->lock);
	losses = token->losses;
	lost = token->lost;
	mutex_unlock(&token->lock);

	/* Keys that are on their way must arrive before the wiping, not after it. */
	flush_work(&token->done_work);
	blocking_notifier_call_chain(&ncr_token_losses, 0, &lost);
	ncr_wipe_stack(0);
	us = ktime_us_delta(ktime_get(), start);
	trace_ncr_token_secured(token->id, __kuid_val(token->uid), us);
	pr_info_ratelimited("ncr: token %u of uid %u: secured %u KEKs in %lld us\n", token->id,
			    __kuid_val(token->uid), lost.count, us);

	ncr_token_begin_update(token);
	token->secured = losses;
	if (!ncr_presence_is_securing(token))
		token->lost.count = 0;
	ncr_token_commit_update(token);
}

/* Waits until all that had ended before the last ncr_token_commit_update() is secured. */
void ncr_token_wait_secured(struct ncr_token *token)
{
	flush_work(&token->loss_work);
}

struct ncr_token *ncr_token_new(u32 id, kuid_t uid, const u8 *key)
{
	struct ncr_token *token = kzalloc(sizeof(*token), GFP_KERNEL);

	if (!token)
		return NULL;
	refcount_set(&token->ref, 1);
	token->id = id;
	token->uid = uid;
	memcpy(token->key, key, sizeof(token->key));
	token->deadline = KTIME_MAX;
	token->absence = NCR_TOKEN_AWAY;

	seqlock_init(&token->presence_lock);
	mutex_init(&token->lock);
	INIT_LIST_HEAD(&token->exchanges);
	INIT_LIST_HEAD(&token->finished);
	init_waitqueue_head(&token->relay_wait);
	hrtimer_setup(&token->timer, timer_expired, CLOCK_BOOTTIME, HRTIMER_MODE_ABS);
	INIT_WORK(&token->timer_work, catch_up);
	INIT_WORK(&token->done_work, ncr_ask_deliver);
	INIT_WORK(&token->loss_work, secure_losses);
	INIT_WORK(&token->removal_work, ncr_loan_remove_token);
	return token;
}

/* Ends it for good, and returns when it is secured and nothing runs for it. */
void ncr_token_retire(struct ncr_token *token)
{
	ncr_token_begin_update(token);
	WRITE_ONCE(token->removed, true);
	ncr_token_commit_update(token);

	hrtimer_cancel(&token->timer);
	cancel_work_sync(&token->timer_work);
	ncr_token_wait_secured(token);
	flush_work(&token->done_work);
}

void ncr_token_put(struct ncr_token *token)
{
	if (refcount_dec_and_test(&token->ref))
		kfree_rcu(token, rcu);
}

int ncr_state_init(void)
{
	timer_queue = alloc_workqueue("ncr-timer", WQ_UNBOUND | WQ_HIGHPRI | WQ_MEM_RECLAIM, 0);
	if (!timer_queue)
		return -ENOMEM;
	ncr_token_queue = alloc_workqueue("ncr-token", WQ_UNBOUND, 0);
	if (!ncr_token_queue) {
		destroy_workqueue(timer_queue);
		return -ENOMEM;
	}
	return 0;
}

void ncr_state_exit(void)
{
	destroy_workqueue(ncr_token_queue);
	destroy_workqueue(timer_queue);
}
