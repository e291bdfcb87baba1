/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One request of a session and its reply, which travel in fragments. */
#ifndef TOKEN_SLOT_H
#define TOKEN_SLOT_H

#include <linux/ncr_token.h>

#include "network.h"
#include "zia/shared/primitives.h"

struct host_link;

struct slot {
	uint32_t id;
	uint8_t service;
	uint32_t length;		/* of the request */
	uint64_t have;			/* its fragments */
	bool answered;
	uint8_t status;
	size_t reply_length;
	/*
	 * The request, and once @answered the reply. That may hold directory keys, and the heap
	 * is not locked, so it is encrypted under @reply_key.
	 */
	uint8_t *message;
	uint8_t reply_key[KEY_SIZE];
};

/* Drops the message. If the host asks for it again, it is told that it has no lease. */
void slot_wipe(struct slot *slot);
/* A host that is not @served has no memory spent on it. */
void slot_receive(struct host_link *session, const struct peer *peer,
		  const struct ncr_wire_frame *frame, struct bytes fragment, bool served);

#endif /* TOKEN_SLOT_H */
