// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sodium.h>

#include "approval.h"
#include "common/clock.h"
#include "common/report.h"
#include "door.h"
#include "vault.h"
#include "zia/shared/bluetooth.h"

/* Then a recorded reveal gets no answer, which would show that this is the same token. */
#define VERDICT_MS (5 * MINUTE * 1000)

static enum {
	CLOSED,
	OPEN,
	OFFERED,
	REVEALED,	/* until the next opening, so that the host can learn the verdict */
} stage;

static struct wire_offer offer;
static struct wire_identity answer;
static struct wire_reveal reveal;
static struct candidate candidate;
static bool announced;
static uint64_t closed_at;	/* 0 while the owner waits */

void approval_open(void)
{
	stage = OPEN;
	announced = false;
	closed_at = 0;
}

bool approval_is_open(void)
{
	return stage == OPEN;
}

const struct candidate *approval_candidate(void)
{
	if (stage != REVEALED || announced)
		return NULL;
	announced = true;
	return &candidate;
}

static enum verdict approval_judge(void)
{
	const struct identity *identity = vault_identity();

	if (!cert_is_authentic(&reveal.cert, NCR_ROLE_HOST, reveal.authority) ||
	    !vault_may_trust(reveal.authority))
		return VERDICT_FOREIGN;
	if (identity->certified && (update_revokes(&identity->update, reveal.cert.key) ||
				    update_revokes(&identity->update, identity->key)))
		return VERDICT_REVOKED;
	return cert_is_current(&reveal.cert) ? VERDICT_PENDING : VERDICT_OUT_OF_DATE;
}

int approval_grant(uint32_t seconds)
{
	int err;

	if (stage != REVEALED || candidate.verdict != VERDICT_PENDING)
		return -ESRCH;
	err = vault_bind(&reveal.cert, reveal.authority, seconds);
	candidate.verdict = err ? VERDICT_DECLINED : VERDICT_APPROVED;
	if (err)
		return err;
	note("approved the host %s", candidate.name);
	door_note_host(reveal.cert.key, offer.knocks);
	return 0;
}

void approval_close(void)
{
	closed_at = now_ms();
	if (stage != REVEALED)
		stage = CLOSED;
	else if (candidate.verdict == VERDICT_PENDING)
		candidate.verdict = VERDICT_DECLINED;
}

void approval_on_offer(const struct peer *peer, struct bytes datagram)
{
	const struct identity *identity = vault_identity();

	if (stage == OPEN && vault_time_left()) {
		memcpy(&offer, datagram.data, sizeof(offer));
		answer.header = wire_header(WIRE_IDENTITY, offer.header.session);
		randombytes_buf(answer.nonce, sizeof(answer.nonce));
		memcpy(answer.key, identity->key, PUBLIC_KEY_SIZE);
		memcpy(answer.box_key, identity->box_key, PUBLIC_KEY_SIZE);
		answer.certified = identity->certified;
		answer.has_bluetooth = settings_adapter(network_settings()) != NO_ADAPTER;
		stage = OFFERED;
	}
	if (stage == OFFERED && bytes_equal(datagram, bytes_of(&offer, sizeof(offer))))
		network_send(peer, &answer, sizeof(answer));
}

void approval_on_reveal(const struct peer *peer, struct bytes datagram)
{
	uint8_t commitment[NCR_WIRE_HASH_SIZE];
	struct wire_verdict reply = {};
	struct wire_reveal shown;

	if ((stage != OFFERED && stage != REVEALED) || (closed_at && now_ms() - closed_at > VERDICT_MS))
		return;
	memcpy(&shown, datagram.data, sizeof(shown));
	pairing_commit(commitment, &shown);
	if (sodium_memcmp(commitment, offer.commitment, sizeof(commitment)))
		return;

	if (stage == OFFERED) {
		reveal = shown;
		candidate.verdict = vault_time_left() ? approval_judge() : VERDICT_DECLINED;
		pairing_code(candidate.code, &reveal, &answer);
		memcpy(candidate.name, reveal.cert.name, NAME_SIZE - 1);
		memcpy(candidate.authority, reveal.authority, PUBLIC_KEY_SIZE);
		stage = REVEALED;
	}
	reply.header = wire_header(WIRE_VERDICT, reveal.header.session);
	reply.verdict = candidate.verdict;
	network_send(peer, &reply, sizeof(reply));
}
