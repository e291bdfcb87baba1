/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_EXCHANGE_H
#define _NCR_TOKEN_EXCHANGE_H

#include <linux/completion.h>
#include <ncr/directory.h>

#include "link.h"

/* A request and its reply. From ncr_exchange_add() until it is finished, under the token's lock. */
struct ncr_exchange {
	struct list_head node;
	enum ncr_wire_service service;
	struct ncr_kek_ref keks[NCR_SET_MAX_KEKS];	/* it needs a lease on one, if it has any */
	unsigned int kek_count;

	/* With @done it goes on the token's finished list. Without, its maker waits for it. */
	ncr_token_done_t *done;
	void *context;
	struct completion finished;
	int err;

	u8 slot;			/* zero while it waits for one */
	u32 id;				/* zero until it is first sent */
	u64 unsent;			/* masks of the request's fragments */
	u64 arrived;
	u32 prompt;			/* the last one sent */
	u32 useful_prompt;		/* answers to earlier ones have been acted on */
	ktime_t retry_at;

	u8 *reply;			/* from kvmalloc() */
	size_t reply_len;
	u64 have;			/* a mask of its fragments */

	size_t len;
	u8 body[] __counted_by(len);
};

/* These need the token's lock. */
ktime_t ncr_exchange_next_send(const struct ncr_token *token);
size_t ncr_exchange_send(struct ncr_token *token, union ncr_datagram *datagram, ktime_t now);
bool ncr_exchange_receive(struct ncr_token *token, const union ncr_datagram *datagram, size_t len,
			  ktime_t now);
void ncr_exchange_add(struct ncr_token *token, struct ncr_exchange *exchange);
void ncr_exchange_finish(struct ncr_token *token, struct ncr_exchange *exchange, int err);
void ncr_exchange_fail_unleased(struct ncr_token *token);

#endif /* _NCR_TOKEN_EXCHANGE_H */
