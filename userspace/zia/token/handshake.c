// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>

#include "common/clock.h"
#include "handshake.h"
#include "secure-memory.h"
#include "session.h"
#include "zia/shared/pairing.h"

/* More than network_may_work() lets a flood start in a second and a half. */
#define MAX_HANDSHAKES	256
#define LIFETIME_MS	(60 * 1000ULL)

static struct handshake {
	uint64_t started;		/* 0 if this one is free */
	uint8_t host_ephemeral[PUBLIC_KEY_SIZE];
	struct ncr_wire_welcome welcome;
} handshakes[MAX_HANDSHAKES];

static struct noise *secrets;		/* one for each of those */
static size_t next;

static struct noise *noise_of(const struct handshake *handshake)
{
	return &secrets[handshake - handshakes];
}

static void handshake_forget(struct handshake *handshake)
{
	sodium_memzero(noise_of(handshake), sizeof(struct noise));
	handshake->started = 0;
}

static bool has_number(const struct handshake *handshake, const struct ncr_wire_header *header)
{
	return handshake->started && handshake->welcome.header.session == header->session;
}

void handshakes_init(void)
{
	secrets = secure_alloc(MAX_HANDSHAKES * sizeof(*secrets));
}

void handshakes_expire(void)
{
	uint64_t now = now_ms();

	for_each_row(handshake, handshakes)
		if (handshake->started && now - handshake->started > LIFETIME_MS)
			handshake_forget(handshake);
}

static struct handshake *handshake_start(const struct peer *peer,
					 const struct ncr_wire_hello *hello)
{
	struct handshake *handshake = &handshakes[next];

	if (!network_may_work(peer))
		return NULL;
	if (!noise_welcome(noise_of(handshake), vault_identity(), hello, &handshake->welcome)) {
		handshake_forget(handshake);
		return NULL;
	}
	handshake->welcome.header = wire_header(NCR_WIRE_WELCOME, hello->header.session);
	memcpy(handshake->host_ephemeral, hello->ephemeral, PUBLIC_KEY_SIZE);
	handshake->started = now_ms();
	next = (next + 1) % MAX_HANDSHAKES;
	return handshake;
}

void handshake_on_hello(const struct peer *peer, struct bytes datagram)
{
	const struct identity *identity = vault_identity();
	const struct handshake *found = NULL;
	struct ncr_wire_hello hello;

	memcpy(&hello, datagram.data, sizeof(hello));
	if (!sodium_is_zero(hello.padding, sizeof(hello.padding)))
		return;
	if (!identity) {
		const struct ncr_wire_header asleep = wire_header(NCR_WIRE_ASLEEP,
								  hello.header.session);

		network_send(peer, &asleep, sizeof(asleep));
	}
	if (!identity || !identity->certified)
		return;
	for_each_row(handshake, handshakes)
		if (has_number(handshake, &hello.header) &&
		    !memcmp(handshake->host_ephemeral, hello.ephemeral, PUBLIC_KEY_SIZE))
			found = handshake;
	if (!found)
		found = handshake_start(peer, &hello);
	if (found)
		network_send(peer, &found->welcome, sizeof(found->welcome));
}

void handshake_on_finish(const struct peer *peer, struct bytes datagram)
{
	struct ncr_wire_finish finish;
	struct noise_result result;

	memcpy(&finish, datagram.data, sizeof(finish));
	/* A number is no secret, so a stranger's handshake may have the same one. */
	for_each_row(handshake, handshakes) {
		if (!has_number(handshake, &finish.header) ||
		    !noise_expects(noise_of(handshake), &finish))
			continue;
		if (network_may_work(peer) && noise_finish(noise_of(handshake), &finish, &result)) {
			handshake_forget(handshake);
			session_start(finish.header.session, &result);
			sodium_memzero(&result, sizeof(result));
			secure_wipe_stack();
		}
		return;
	}
}
