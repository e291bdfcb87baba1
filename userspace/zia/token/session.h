/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sessions with hosts: who is at the other end, whether it is served, and the encryption. */
#ifndef TOKEN_SESSION_H
#define TOKEN_SESSION_H

#include "network.h"
#include "noise.h"
#include "slot.h"

/* The token's end of what the kernel has as struct ncr_link. */
struct host_link {
	uint64_t heard_at;		/* 0 if this one is free */
	__le32 number;
	struct noise_result keys;
	bool authentic;			/* the domain made the certificate, for that key */
	bool was_served;

	uint64_t send_counter;
	uint64_t next_counter;		/* one above the highest that was received */
	uint64_t window;		/* bit i: @next_counter - 1 - i was received */

	struct slot slots[NCR_WIRE_SLOTS];
	struct attest_state *attest;	/* only while the host is served; may be NULL */
};

void sessions_init(void);
/* Ends those that are long silent, and wipes what was kept for hosts that are no longer served. */
void sessions_expire(void);
/* After an update: drops what attestation knows of the hosts that it revokes. */
void sessions_forget_revoked(void);
/* Whether the host is being served now. */
bool sessions_include(const uint8_t host_key[PUBLIC_KEY_SIZE]);

void session_start(__le32 number, const struct noise_result *keys);
void session_on_data(const struct peer *peer, struct bytes datagram);
enum ncr_wire_state session_state(const struct host_link *session);
void session_send(struct host_link *session, const struct peer *peer,
		  const struct ncr_wire_frame *frame, struct bytes fragment);

#endif /* TOKEN_SESSION_H */
