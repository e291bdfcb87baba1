// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>
#include <sodium.h>
#include <time.h>

#include "channels.h"
#include "common/clock.h"
#include "secure-memory.h"
#include "session.h"
#include "zia/attest/verifier.h"
#include "zia/shared/pairing.h"

#define MAX_SESSIONS	32
#define MAX_PER_HOST	8
/* A host has given up after 2 s. These only say when the token may, and when it does. */
#define LIVE_MS		5000
#define LIFETIME_MS	(5 * 60 * 1000ULL)

#define MAX_PLAIN	(sizeof(struct ncr_wire_frame) + NCR_WIRE_FRAGMENT)
#define MIN_DATAGRAM	(sizeof(struct ncr_wire_data) + sizeof(struct ncr_wire_frame) + \
			 NCR_WIRE_TAG_SIZE)

static struct host_link *sessions;
static struct attest_verifier *verifier;

#define for_each_session(session) \
	for (struct host_link *session = sessions; session < sessions + MAX_SESSIONS; session++)

void sessions_init(void)
{
	sessions = secure_alloc(MAX_SESSIONS * sizeof(*sessions));
}

enum ncr_wire_state session_state(const struct host_link *session)
{
	const struct identity *identity = vault_identity();
	const uint8_t *host = session->keys.host_key;
	const struct binding *binding;

	if (!session->authentic || !cert_is_current(&session->keys.cert))
		return NCR_POLL_BAD_CERT;
	if (update_revokes(&identity->update, host) ||
	    update_revokes(&identity->update, identity->key))
		return NCR_POLL_REVOKED;
	if (!vault_time_left())
		return NCR_POLL_LOCKED;
	binding = vault_binding(host);
	if (!binding)
		return session->was_served ? NCR_POLL_UNBOUND : NCR_POLL_UNAPPROVED;
	return (uint64_t)time(NULL) < binding->expires ? NCR_POLL_OK : NCR_POLL_UNBOUND;
}

static void stop_serving(struct host_link *session)
{
	for_each_row(slot, session->slots)
		slot_wipe(slot);
	attest_session_free(session->attest);
	session->attest = NULL;
}

static bool have_verifier(void)
{
	if (!verifier)
		verifier = attest_verifier_new(".", vault_identity()->update.authority);
	return verifier;
}

void sessions_forget_revoked(void)
{
	const struct update *update = &vault_identity()->update;
	struct bytes keys = update->revoked;
	static uint64_t done_for;

	/* Anyone can send the latest update again. */
	if (update->serial == done_for)
		return;
	done_for = update->serial;
	while (keys.len && have_verifier())
		attest_verifier_forget(verifier, bytes_take(&keys, PUBLIC_KEY_SIZE).data);
}

static void start_serving(struct host_link *session)
{
	const struct noise_result *keys = &session->keys;

	session->was_served = true;
	if (!session->attest && have_verifier())
		session->attest = attest_session_new(verifier, keys->host_key, keys->cert.name,
						     keys->hash);
}

static void session_end(struct host_link *session)
{
	stop_serving(session);
	sodium_memzero(session, sizeof(*session));
}

void sessions_expire(void)
{
	uint64_t now = now_ms();

	for_each_session(session) {
		if (!session->heard_at)
			continue;
		if (now - session->heard_at > LIFETIME_MS)
			session_end(session);
		else if (session->was_served && session_state(session) != NCR_POLL_OK)
			stop_serving(session);
	}
}

static bool is_live(const struct host_link *session)
{
	return session->heard_at && now_ms() - session->heard_at < LIVE_MS &&
	       session_state(session) == NCR_POLL_OK;
}

static bool is_with(const struct host_link *session, const uint8_t *host_key)
{
	return session->heard_at && !memcmp(session->keys.host_key, host_key, PUBLIC_KEY_SIZE);
}

bool sessions_include(const uint8_t host_key[PUBLIC_KEY_SIZE])
{
	for_each_session(session)
		if (is_with(session, host_key) && is_live(session))
			return true;
	return false;
}

/* What has a lower rank is displaced first. Among equals, it is what has been silent longest. */
static int session_rank(const struct host_link *session)
{
	if (!session->heard_at)
		return 0;
	if (session_state(session) != NCR_POLL_OK)
		return 1;
	return is_live(session) ? 3 : 2;
}

/* A live session is only ever displaced by one too many of its own host's. */
static struct host_link *place_for(const struct host_link *newcomer)
{
	struct host_link *own = NULL, *least = sessions;
	unsigned int count = 0;

	for_each_session(session) {
		int difference = session_rank(session) - session_rank(least);

		if (difference < 0 || (!difference && session->heard_at < least->heard_at))
			least = session;
		if (!is_with(session, newcomer->keys.host_key))
			continue;
		count++;
		if (!own || session->heard_at < own->heard_at)
			own = session;
	}
	if (count >= MAX_PER_HOST)
		return own;
	return !is_live(least) && session_rank(least) <= session_rank(newcomer) ? least : NULL;
}

void session_start(__le32 number, const struct noise_result *keys)
{
	struct host_link fresh = { .heard_at = now_ms(), .number = number, .keys = *keys }, *place;

	fresh.authentic = !memcmp(keys->cert.key, keys->host_key, PUBLIC_KEY_SIZE) &&
			  cert_is_authentic(&keys->cert, NCR_ROLE_HOST,
					    vault_identity()->update.authority);
	place = place_for(&fresh);
	if (place) {
		session_end(place);
		*place = fresh;
	}
	sodium_memzero(&fresh, sizeof(fresh));
}

static bool is_fresh(const struct host_link *session, uint64_t counter)
{
	uint64_t age = session->next_counter - 1 - counter;

	if (counter >= session->next_counter)
		return counter != UINT64_MAX;
	return age < NCR_WIRE_WINDOW && !(session->window >> age & 1);
}

static void mark_seen(struct host_link *session, uint64_t counter)
{
	if (counter >= session->next_counter) {
		uint64_t step = counter + 1 - session->next_counter;

		session->window = step < NCR_WIRE_WINDOW ? session->window << step : 0;
		session->next_counter = counter + 1;
	}
	session->window |= 1ULL << (session->next_counter - 1 - counter);
}

void session_on_data(const struct peer *peer, struct bytes datagram)
{
	struct ncr_wire_frame frame;
	struct ncr_wire_data head;
	uint8_t plain[MAX_PLAIN];
	struct bytes associated;
	uint64_t counter;
	bool served;

	if (datagram.len < MIN_DATAGRAM)
		return;
	associated = bytes_take(&datagram, sizeof(head));
	memcpy(&head, associated.data, sizeof(head));
	counter = le64toh(head.counter);

	for_each_session(session) {
		if (!session->heard_at || session->number != head.header.session ||
		    !is_fresh(session, counter) ||
		    !noise_open(plain, session->keys.receive_key, counter, associated, datagram))
			continue;
		mark_seen(session, counter);
		session->heard_at = now_ms();
		if (session->authentic)
			channels_favour(peer);
		served = session_state(session) == NCR_POLL_OK;
		if (served)
			start_serving(session);
		else
			stop_serving(session);
		memcpy(&frame, plain, sizeof(frame));
		slot_receive(session, peer, &frame,
			     bytes_of(plain + sizeof(frame),
				      datagram.len - NCR_WIRE_TAG_SIZE - sizeof(frame)), served);
		return;
	}
}

void session_send(struct host_link *session, const struct peer *peer,
		  const struct ncr_wire_frame *frame, struct bytes fragment)
{
	struct ncr_wire_data head = {
		.header = wire_header(NCR_WIRE_DATA, session->number),
		.counter = htole64(session->send_counter),
	};
	uint8_t datagram[NCR_WIRE_MAX_DATAGRAM], *body = datagram + sizeof(head);
	struct writer out = WRITER(datagram, sizeof(datagram));

	put_bytes(&out, &head, sizeof(head));
	put_bytes(&out, frame, sizeof(*frame));
	put_bytes(&out, fragment.data, fragment.len);
	noise_seal(body, session->keys.send_key, session->send_counter++,
		   bytes_of(&head, sizeof(head)), bytes_of(body, out.len - sizeof(head)));
	network_send(peer, datagram, out.len + NCR_WIRE_TAG_SIZE);
}
