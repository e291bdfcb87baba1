// SPDX-License-Identifier: GPL-2.0-only
/* Challenging the token. Only an answer to one of these keeps a session alive. */

#include "handshake.h"
#include "poll.h"
#include "presence.h"
#include "state.h"

static const enum ncr_token_state states[] = {
	[NCR_POLL_OK]		= NCR_TOKEN_PRESENT,
	[NCR_POLL_LOCKED]	= NCR_TOKEN_LOCKED,
	[NCR_POLL_UNAPPROVED]	= NCR_TOKEN_UNAPPROVED,
	[NCR_POLL_UNBOUND]	= NCR_TOKEN_UNBOUND,
	[NCR_POLL_REVOKED]	= NCR_TOKEN_REVOKED,
	[NCR_POLL_BAD_CERT]	= NCR_TOKEN_BAD_HOST_CERT,
};

size_t ncr_poll_send(struct ncr_token *token, union ncr_datagram *datagram, ktime_t now)
{
	struct ncr_link *link = &token->link;

	/* Until the token answers, it may still lack the end of the handshake. */
	if (!link->answered_poll && !link->finish_sent) {
		link->finish_sent = true;
		datagram->finish = link->finish;
		return sizeof(datagram->finish);
	}
	link->finish_sent = false;
	link->poll_times[++link->last_poll % NCR_POLLS_REMEMBERED] = now;
	link->next_send = now + ncr_link_span(NCR_RETRY_MS);
	token->counts.polls++;

	datagram->header = ncr_link_header(link, NCR_WIRE_DATA);
	datagram->frame = (struct ncr_wire_frame){
		.service = NCR_SERVICE_POLL,
		.id = cpu_to_le32(link->last_poll),
		.prompt = cpu_to_le32(1),
	};
	return ncr_channel_seal(&link->channel, datagram, 0);
}

/* For when the leases may just have changed. */
void ncr_poll_soon(struct ncr_token *token)
{
	token->link.awaited_poll = token->link.last_poll + 1;
	token->link.next_send = 0;
}

static ktime_t poll_interval(const struct ncr_wire_poll *poll)
{
	ktime_t span = ncr_link_span(poll->state == NCR_POLL_OK ? NCR_POLL_MS : NCR_SEARCH_MS);
	int i;

	for (i = 0; i < poll->count; i++) {
		u32 ms = le32_to_cpu(poll->leases[i].milliseconds);

		if (ms)
			span = min(span, ms_to_ktime(ms) / 2);
	}
	return max(span, ncr_link_span(NCR_RETRY_MS));
}

static bool is_well_formed(const struct ncr_wire_frame *frame, const struct ncr_wire_poll *poll,
			   size_t len)
{
	return frame->service == NCR_SERVICE_POLL && frame->status == NCR_REPLY_OK &&
	       !frame->index && le32_to_cpu(frame->length) == len && len >= sizeof(*poll) &&
	       poll->count <= NCR_WIRE_MAX_KEKS && len == struct_size(poll, leases, poll->count);
}

/* A refusal that we do not know is still a refusal. */
static enum ncr_token_state poll_verdict(const struct ncr_token *token,
					 const struct ncr_wire_poll *poll)
{
	if (!ncr_cert_is_current(&token->cert))
		return NCR_TOKEN_UNTRUSTED;
	return poll->state < ARRAY_SIZE(states) ? states[poll->state] : NCR_TOKEN_UNBOUND;
}

bool ncr_poll_receive(struct ncr_token *token, const union ncr_datagram *datagram, size_t len)
{
	const struct ncr_wire_poll *poll = (const void *)datagram->fragment;
	u32 id = le32_to_cpu(datagram->frame.id);
	struct ncr_link *link = &token->link;
	enum ncr_token_state state;
	ktime_t sent;

	if (!is_well_formed(&datagram->frame, poll, len) || id > link->last_poll)
		return false;
	if (id <= link->answered_poll || link->last_poll - id >= NCR_POLLS_REMEMBERED)
		return true;

	sent = link->poll_times[id % NCR_POLLS_REMEMBERED];
	link->answered_poll = id;
	token->counts.answers++;
	if (id >= link->awaited_poll)
		link->next_send = sent + poll_interval(poll);

	state = poll_verdict(token, poll);
	if (state == NCR_TOKEN_PRESENT) {
		ncr_presence_renew(token, poll, sent);
		return true;
	}
	/* The session's keys would open a recording of the directory keys that it carried. */
	if (token->present)
		ncr_token_end_session(token);
	token->absence = state;
	ncr_presence_expect(token, sent);
	return true;
}
