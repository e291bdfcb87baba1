/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An enrolled token and its session, for the files of this folder.
 *
 * Nothing is queued for sending: when the relay reads, it gets whatever is due at
 * that moment. So polling allocates nothing, and knows when each poll really left.
 * All times are on the clock that counts suspend.
 */
#ifndef _NCR_TOKEN_LINK_H
#define _NCR_TOKEN_LINK_H

#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/ncr.h>
#include <linux/refcount.h>
#include <linux/seqlock.h>
#include <linux/workqueue.h>

#include "base/settings.h"
#include "channel.h"
#include "noise.h"
#include "token.h"

/* The protocol's times, in milliseconds: see ncr_link_span(). */
#define NCR_POLL_MS		1000
#define NCR_RETRY_MS		100
#define NCR_TIMEOUT_MS		2000
#define NCR_SEARCH_MS		200	/* between tries while the token is not present */
#define NCR_EPHEMERAL_MS	5000

#define NCR_POLLS_REMEMBERED	32

struct ncr_exchange;

enum ncr_phase {
	NCR_PHASE_IDLE,
	NCR_PHASE_GREETING,
	NCR_PHASE_OPEN,
};

/* All that is wiped when a session ends. */
struct ncr_link {
	enum ncr_phase phase;
	__le32 number;
	ktime_t next_send;		/* of a hello or a poll */

	ktime_t hello_expires;
	struct ncr_noise noise;
	struct ncr_wire_hello hello;
	struct ncr_wire_finish finish;
	bool finish_sent;		/* since the last poll */

	struct ncr_channel channel;
	u32 last_poll;
	u32 answered_poll;
	u32 awaited_poll;		/* answers to earlier ones are already out of date */
	ktime_t poll_times[NCR_POLLS_REMEMBERED];

	u32 last_request;
	struct ncr_exchange *slots[NCR_WIRE_SLOTS];
};

struct ncr_lease {
	struct ncr_kek_ref kek;
	bool granted;			/* false if it has ended, or waits for securing to end */
	ktime_t until;
};

struct ncr_token {
	struct list_head node;		/* in the registry, which holds a reference */
	struct rcu_head rcu;
	refcount_t ref;
	u32 id;
	kuid_t uid;
	u8 key[NCR_WIRE_KEY_SIZE];
	bool leaving;			/* its removal has begun; under the registry's lock */

	/* Changed under both locks, so either will do for reading. */
	seqlock_t presence_lock;
	bool present;
	ktime_t deadline;		/* when silence means that it is away */
	unsigned int lease_count;
	struct ncr_lease leases[NCR_WIRE_MAX_KEKS];

	/* Guards the rest. It is never held across user memory, I/O or a callback. */
	struct mutex lock;
	struct ncr_key *host_key;	/* a reference, while there is a relay */
	struct ncr_cert host_cert;
	struct ncr_cert cert;		/* the token's own, from its last handshake */
	u8 domain_key[NCR_WIRE_KEY_SIZE];
	bool unreachable;		/* says the relay */
	bool is_lent;			/* it has, or has had, @loan in place of a relay */
	bool stays;			/* enrolled, when that ends */
	struct ncr_loan *loan;
	bool held;
	bool removed;
	enum ncr_token_state absence;	/* what it last said, if it is not present */
	struct ncr_link link;
	struct list_head exchanges;	/* not finished, oldest first */
	unsigned int backlog;		/* their number */
	struct list_head finished;	/* for @done_work */
	u64 losses;			/* sessions and leases that have ended */
	u64 reported;			/* of those, to @loss_work */
	u64 secured;			/* and by it */
	struct ncr_loss lost;		/* since @secured last equalled @losses */
	struct ncr_token_event announced;
	ktime_t state_since;
	struct {
		u64 sessions, polls, answers, requests, retries, dropped;
	} counts;
	bool readable;			/* the relay looks at this and @removed with no lock */
	wait_queue_head_t relay_wait;

	/* These hold no reference: removal waits for them, and then nothing starts them. */
	struct hrtimer timer;
	struct work_struct timer_work;
	struct work_struct done_work;
	struct work_struct loss_work;

	struct work_struct removal_work;	/* has a reference */
};

static inline ktime_t ncr_link_span(unsigned int ms)
{
	return (u64)ms * READ_ONCE(ncr_settings.token_second_ms) * NSEC_PER_USEC;
}

static inline struct ncr_wire_header ncr_link_header(const struct ncr_link *link,
						     enum ncr_wire_type type)
{
	return (struct ncr_wire_header){ NCR_WIRE_VERSION, type, .session = link->number };
}

#endif /* _NCR_TOKEN_LINK_H */
