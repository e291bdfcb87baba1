// SPDX-License-Identifier: GPL-2.0-only
/* Carrying requests and replies in fragments, over a link that loses some. */

#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "exchange.h"
#include "loan.h"
#include "poll.h"
#include "presence.h"
#include "state.h"

#define FIRST_SLOT 1

static_assert(DIV_ROUND_UP(NCR_WIRE_MAX_MESSAGE, NCR_WIRE_FRAGMENT) <= BITS_PER_TYPE(u64));

static const int errors[] = {
	[NCR_REPLY_REFUSED]	= -EACCES,
	[NCR_REPLY_DAMAGED]	= -EBADMSG,
	[NCR_REPLY_NO_LEASE]	= -EAGAIN,
	[NCR_REPLY_UNKNOWN]	= -EOPNOTSUPP,
};

static unsigned int fragment_count(size_t len)
{
	return len ? DIV_ROUND_UP(len, NCR_WIRE_FRAGMENT) : 1;
}

static u64 all_fragments(size_t len)
{
	return GENMASK_ULL(fragment_count(len) - 1, 0);
}

static size_t fragment_len(size_t len, unsigned int index)
{
	return min_t(size_t, len - index * NCR_WIRE_FRAGMENT, NCR_WIRE_FRAGMENT);
}

static void fill_slots(struct ncr_token *token)
{
	struct ncr_exchange **slots = token->link.slots, *exchange;
	unsigned int slot = FIRST_SLOT;

	list_for_each_entry(exchange, &token->exchanges, node) {
		if (exchange->slot)
			continue;
		while (slot < NCR_WIRE_SLOTS && slots[slot])
			slot++;
		if (slot == NCR_WIRE_SLOTS)
			return;
		exchange->slot = slot;
		slots[slot] = exchange;
	}
}

void ncr_exchange_add(struct ncr_token *token, struct ncr_exchange *exchange)
{
	exchange->unsent = all_fragments(exchange->len);
	list_add_tail(&exchange->node, &token->exchanges);
	token->backlog++;
	token->counts.requests++;
	if (token->loan)
		ncr_loan_serve(token, exchange);
	else
		fill_slots(token);
}

void ncr_exchange_finish(struct ncr_token *token, struct ncr_exchange *exchange, int err)
{
	token->link.slots[exchange->slot] = NULL;
	list_del_init(&exchange->node);
	token->backlog--;
	exchange->err = err;
	if (exchange->done) {
		list_add_tail(&exchange->node, &token->finished);
		queue_work(ncr_token_queue, &token->done_work);
	} else {
		complete(&exchange->finished);
	}
	fill_slots(token);
}

static bool is_leased(const struct ncr_token *token, const struct ncr_exchange *exchange)
{
	return exchange->kek_count ?
	       !ncr_presence_access(token, exchange->keks, exchange->kek_count) : token->present;
}

void ncr_exchange_fail_unleased(struct ncr_token *token)
{
	struct ncr_exchange *exchange, *next;

	list_for_each_entry_safe(exchange, next, &token->exchanges, node) {
		if (!is_leased(token, exchange))
			ncr_exchange_finish(token, exchange, -EAGAIN);
	}
}

static ktime_t due_at(const struct ncr_exchange *exchange)
{
	if (!exchange)
		return KTIME_MAX;
	return exchange->unsent ? 0 : exchange->retry_at;
}

static struct ncr_exchange *first_due(const struct ncr_token *token)
{
	struct ncr_exchange *first = NULL;
	unsigned int slot;

	for (slot = FIRST_SLOT; slot < NCR_WIRE_SLOTS; slot++) {
		if (due_at(token->link.slots[slot]) < due_at(first))
			first = token->link.slots[slot];
	}
	return first;
}

ktime_t ncr_exchange_next_send(const struct ncr_token *token)
{
	return due_at(first_due(token));
}

/* After silence only one goes, so that a token that is merely slow is not buried. */
static unsigned int pick_fragment(struct ncr_token *token, struct ncr_exchange *exchange)
{
	u64 missing = all_fragments(exchange->len) & ~exchange->arrived;
	unsigned int index;

	if (!exchange->unsent) {
		token->counts.retries++;
		return missing ? __ffs64(missing) : fragment_count(exchange->len) - 1;
	}
	index = __ffs64(exchange->unsent);
	exchange->unsent &= ~BIT_ULL(index);
	return index;
}

size_t ncr_exchange_send(struct ncr_token *token, union ncr_datagram *datagram, ktime_t now)
{
	struct ncr_exchange *exchange = first_due(token);
	struct ncr_link *link = &token->link;
	unsigned int index;
	size_t len;

	if (!exchange || due_at(exchange) > now)
		return 0;
	exchange->id = exchange->id ?: ++link->last_request;
	exchange->retry_at = now + ncr_link_span(NCR_RETRY_MS);
	index = pick_fragment(token, exchange);
	len = fragment_len(exchange->len, index);

	datagram->header = ncr_link_header(link, NCR_WIRE_DATA);
	datagram->frame = (struct ncr_wire_frame){
		.service = exchange->service,
		.slot = exchange->slot,
		.index = index,
		.id = cpu_to_le32(exchange->id),
		.length = cpu_to_le32(exchange->len),
		.prompt = cpu_to_le32(exchange->unsent ? 0 : ++exchange->prompt),
		.have = cpu_to_le64(exchange->have),
	};
	memcpy(datagram->fragment, exchange->body + index * NCR_WIRE_FRAGMENT, len);
	return ncr_channel_seal(&link->channel, datagram, len);
}

static void take_receipt(struct ncr_exchange *exchange, const struct ncr_wire_frame *frame)
{
	if (exchange->unsent || exchange->have ||
	    le32_to_cpu(frame->prompt) < exchange->useful_prompt)
		return;
	exchange->arrived = le64_to_cpu(frame->have);
	exchange->unsent = all_fragments(exchange->len) & ~exchange->arrived;
	exchange->useful_prompt = exchange->prompt + 1;
}

/* Writeback may be waiting for this very reply. */
static u8 *alloc_reply(size_t len)
{
	unsigned int flags = memalloc_noio_save();
	u8 *reply = kvmalloc(len ?: 1, GFP_KERNEL);

	memalloc_noio_restore(flags);
	return reply;
}

static bool take_fragment(struct ncr_exchange *exchange, const union ncr_datagram *datagram,
			  size_t len)
{
	size_t total = le32_to_cpu(datagram->frame.length);
	unsigned int index = datagram->frame.index;

	if (total > NCR_WIRE_MAX_MESSAGE || index >= fragment_count(total) ||
	    len != fragment_len(total, index))
		return false;
	if (!exchange->reply) {
		exchange->reply = alloc_reply(total);
		exchange->reply_len = total;
	}
	if (!exchange->reply || total != exchange->reply_len)
		return false;

	memcpy(exchange->reply + index * NCR_WIRE_FRAGMENT, datagram->fragment, len);
	exchange->have |= BIT_ULL(index);
	exchange->arrived = U64_MAX;
	exchange->unsent = 0;
	return true;
}

static void conclude_exchange(struct ncr_token *token, struct ncr_exchange *exchange, int err)
{
	/* Either way, what we know of the leases is out of date. */
	if (exchange->service == NCR_SERVICE_ATTEST || err == -EAGAIN)
		ncr_poll_soon(token);
	ncr_exchange_finish(token, exchange, is_leased(token, exchange) ? err : -EAGAIN);
}

bool ncr_exchange_receive(struct ncr_token *token, const union ncr_datagram *datagram, size_t len,
			  ktime_t now)
{
	const struct ncr_wire_frame *frame = &datagram->frame;
	struct ncr_exchange *exchange;

	if (frame->slot >= NCR_WIRE_SLOTS || !frame->id)
		return false;
	exchange = token->link.slots[frame->slot];
	if (!exchange || exchange->id != le32_to_cpu(frame->id))
		return true;
	/* This is what keeps the reply to a key request from ever reaching user space. */
	if (frame->service != exchange->service)
		return false;

	switch (frame->status) {
	case NCR_REPLY_PENDING:
		take_receipt(exchange, frame);
		return true;
	case NCR_REPLY_OK:
		if (!take_fragment(exchange, datagram, len))
			return false;
		exchange->retry_at = now + ncr_link_span(NCR_RETRY_MS);
		if (exchange->have == all_fragments(exchange->reply_len))
			conclude_exchange(token, exchange, 0);
		return true;
	default:
		conclude_exchange(token, exchange,
				  frame->status < ARRAY_SIZE(errors) ? errors[frame->status] :
								       -EOPNOTSUPP);
		return true;
	}
}
