// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>

#include "common/clock.h"
#include "door.h"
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
	bool has_knocked;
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

static void handshake_answer(const struct peer *peer, const struct ncr_wire_hello *hello,
			     bool has_knocked)
{
	const struct ncr_wire_header asleep = wire_header(NCR_WIRE_ASLEEP, hello->header.session);
	const struct identity *identity = vault_identity();
	struct handshake *found = NULL;

	if (!identity && has_knocked)
		network_send(peer, &asleep, sizeof(asleep));
	if (!identity || !identity->certified)
		return;
	for_each_row(handshake, handshakes)
		if (has_number(handshake, &hello->header) &&
		    !memcmp(handshake->host_ephemeral, hello->ephemeral, PUBLIC_KEY_SIZE))
			found = handshake;
	/* A host sends the hello after its knock, for the sake of older tokens. */
	if (found && found->has_knocked && !has_knocked)
		return;
	found = found ?: handshake_start(peer, hello);
	if (!found)
		return;
	found->has_knocked = has_knocked;
	network_send(peer, &found->welcome, sizeof(found->welcome));
}

void handshake_on_hello(const struct peer *peer, struct bytes datagram)
{
	struct ncr_wire_hello hello;

	memcpy(&hello, datagram.data, sizeof(hello));
	if (sodium_is_zero(hello.padding, sizeof(hello.padding)) && door_is_open())
		handshake_answer(peer, &hello, false);
}

void handshake_on_knock(const struct peer *peer, struct bytes datagram)
{
	struct ncr_wire_hello hello = { 0 };
	struct wire_knock knock;

	memcpy(&knock, datagram.data, sizeof(knock));
	hello.header = wire_header(NCR_WIRE_HELLO, knock.header.session);
	memcpy(hello.ephemeral, knock.ephemeral, sizeof(hello.ephemeral));
	if (door_admits(peer, &knock))
		handshake_answer(peer, &hello, true);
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
			if (handshake->has_knocked)
				door_note_host(result.host_key, true);
			handshake_forget(handshake);
			session_start(finish.header.session, &result);
			sodium_memzero(&result, sizeof(result));
			secure_wipe_stack();
		}
		return;
	}
}
