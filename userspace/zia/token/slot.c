// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/param.h>

#include "secure-memory.h"
#include "services.h"

static unsigned int fragment_count(size_t length)
{
	return length ? howmany(length, NCR_WIRE_FRAGMENT) : 1;
}

static size_t fragment_size(size_t length, size_t index)
{
	return MIN(length - index * NCR_WIRE_FRAGMENT, NCR_WIRE_FRAGMENT);
}

void slot_wipe(struct slot *slot)
{
	free(slot->message);
	slot->message = NULL;
	slot->reply_length = 0;
	slot->answered = true;
	slot->status = NCR_REPLY_NO_LEASE;
	sodium_memzero(slot->reply_key, sizeof(slot->reply_key));
}

/* Encrypts one fragment of the reply, or decrypts it. Returns its size. */
static size_t slot_mask(const struct slot *slot, uint8_t *out, const uint8_t *reply, uint8_t index)
{
	const uint8_t nonce[crypto_stream_chacha20_NONCEBYTES] = { index };
	size_t size = fragment_size(slot->reply_length, index);

	if (size)
		crypto_stream_chacha20_xor(out, reply + index * NCR_WIRE_FRAGMENT, size, nonce,
					   slot->reply_key);
	return size;
}

/* Returns false if memory is short. */
static bool keep_reply(struct slot *slot, struct bytes reply)
{
	slot->message = malloc(reply.len + 1);
	if (!slot->message)
		return false;
	slot->reply_length = reply.len;
	crypto_stream_chacha20_keygen(slot->reply_key);
	for (unsigned int i = 0; i < fragment_count(reply.len); i++)
		slot_mask(slot, slot->message + i * NCR_WIRE_FRAGMENT, reply.data, i);
	return true;
}

static void slot_serve(struct host_link *session, struct slot *slot)
{
	uint8_t buffer[MAX_REPLY];
	struct writer reply = WRITER(buffer, sizeof(buffer));
	enum ncr_wire_status status;

	status = service_run(session, slot->service, bytes_of(slot->message, slot->length), &reply);
	slot_wipe(slot);
	if (status != NCR_REPLY_OK || keep_reply(slot, written(&reply)))
		slot->status = status;
	sodium_memzero(buffer, reply.len);
}

static void slot_answer(struct host_link *session, const struct peer *peer, const struct slot *slot,
			const struct ncr_wire_frame *asked)
{
	struct ncr_wire_frame frame = *asked;
	uint8_t fragment[NCR_WIRE_FRAGMENT];
	/* A refusal is sent whatever the host has of an earlier reply. */
	uint64_t has = slot->answered && slot->status == NCR_REPLY_OK ? le64toh(asked->have) : 0;

	frame.status = slot->answered ? slot->status : NCR_REPLY_PENDING;
	frame.length = htole32(slot->reply_length);
	frame.have = htole64(slot->have);
	for (frame.index = 0; frame.index < fragment_count(slot->reply_length); frame.index++)
		if (!(has >> frame.index & 1))
			session_send(session, peer, &frame,
				     bytes_of(fragment,
					      slot_mask(slot, fragment, slot->message,
							frame.index)));
	sodium_memzero(fragment, sizeof(fragment));
}

/* No poll is sent twice, so nothing of it is kept. */
static void answer_poll(struct host_link *session, const struct peer *peer,
			const struct ncr_wire_frame *asked)
{
	uint8_t buffer[NCR_WIRE_FRAGMENT];
	struct writer reply = WRITER(buffer, sizeof(buffer));
	struct ncr_wire_frame frame = *asked;

	service_poll(session, &reply);
	frame.length = htole32(reply.len);
	frame.have = htole64(1);
	session_send(session, peer, &frame, written(&reply));
}

static bool is_well_formed(const struct ncr_wire_frame *frame, struct bytes fragment)
{
	uint32_t length = le32toh(frame->length);
	bool is_poll = frame->service == NCR_SERVICE_POLL;

	return frame->status == NCR_REPLY_OK && frame->id && frame->slot < NCR_WIRE_SLOTS &&
	       is_poll == !frame->slot && length <= (is_poll ? 0 : NCR_WIRE_MAX_MESSAGE) &&
	       frame->index < fragment_count(length) &&
	       fragment.len == fragment_size(length, frame->index);
}

static void slot_begin(struct slot *slot, const struct ncr_wire_frame *frame, bool served)
{
	slot_wipe(slot);
	slot->id = le32toh(frame->id);
	slot->service = frame->service;
	slot->length = le32toh(frame->length);
	slot->have = 0;
	if (served && frame->slot)
		slot->message = malloc(slot->length + 1);
	slot->answered = !slot->message;
}

void slot_receive(struct host_link *session, const struct peer *peer,
		  const struct ncr_wire_frame *frame, struct bytes fragment, bool served)
{
	bool due = frame->prompt;
	struct slot *slot;

	if (!is_well_formed(frame, fragment))
		return;
	slot = &session->slots[frame->slot];
	if (le32toh(frame->id) > slot->id)
		slot_begin(slot, frame, served);
	if (le32toh(frame->id) != slot->id || frame->service != slot->service ||
	    le32toh(frame->length) != slot->length)
		return;
	if (!frame->slot) {
		answer_poll(session, peer, frame);
		return;
	}

	if (!slot->answered) {
		memcpy(slot->message + frame->index * NCR_WIRE_FRAGMENT, fragment.data,
		       fragment.len);
		slot->have |= 1ULL << frame->index;
		if (slot->have == (1ULL << fragment_count(slot->length)) - 1) {
			slot_serve(session, slot);
			due = true;
		}
	}
	if (due)
		slot_answer(session, peer, slot, frame);
	if (due && service_handles_keys(slot->service))
		secure_wipe_stack();
}
