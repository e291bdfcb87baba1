// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>

#include "common/clock.h"
#include "common/digest.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/report.h"
#include "door.h"
#include "vault.h"

#define HOSTS_FILE	"knocking-hosts"
/* A cookie is good for one to two of these, so yesterday's knock cannot be replayed. */
#define PERIOD_MS	10000

static uint8_t cookie_key[KEY_SIZE];
static uint8_t stored_key[PUBLIC_KEY_SIZE];
static bool has_stored_key;

/* The bound hosts that are known to knock. */
static uint8_t hosts[MAX_BINDINGS][PUBLIC_KEY_SIZE];
static size_t host_count;

void door_init(void)
{
	struct update *update = xalloc(sizeof(*update));
	struct bytes data;

	randombytes_buf(cookie_key, sizeof(cookie_key));
	has_stored_key = !update_parse(update, state_inspect(".").clear);
	memcpy(stored_key, update->cert.key, sizeof(stored_key));
	if (!file_read(HOSTS_FILE, sizeof(hosts), &data)) {
		host_count = data.len / PUBLIC_KEY_SIZE;
		memcpy(hosts, data.data, data.len);
	}
}

const uint8_t *door_key(void)
{
	const struct identity *identity = vault_identity();

	if (identity)
		return identity->certified ? identity->key : NULL;
	return has_stored_key ? stored_key : NULL;
}

static bool is_known_to_knock(const uint8_t *host_key)
{
	for (size_t i = 0; i < host_count; i++)
		if (!memcmp(hosts[i], host_key, PUBLIC_KEY_SIZE))
			return true;
	return false;
}

/* A locked token has no bindings in memory, and goes by what it last saw. */
bool door_is_open(void)
{
	const struct bindings *bindings = vault_bindings();
	static bool is_open;

	if (!vault_time_left())
		return is_open || !host_count;
	is_open = !bindings->count;
	for (size_t i = 0; i < bindings->count; i++)
		is_open |= !is_known_to_knock(bindings->list[i].key);
	return is_open;
}

static void make_cookie(uint8_t cookie[COOKIE_SIZE], const struct peer *peer, uint64_t period)
{
	hmac_pieces(cookie, COOKIE_SIZE, cookie_key,
		    PIECES(bytes_of(&period, sizeof(period)),
			   bytes_of(&peer->address, sizeof(peer->address))));
}

bool door_admits(const struct peer *peer, const struct wire_knock *knock)
{
	struct wire_cookie reply = { .header = wire_header(WIRE_COOKIE, knock->header.session) };
	uint8_t earlier[COOKIE_SIZE], tag[KNOCK_TAG_SIZE];
	uint64_t period = now_ms() / PERIOD_MS;
	bool is_ours;

	knock_tag(tag, door_key() ?: cookie_key, knock);
	is_ours = !sodium_memcmp(tag, knock->tag, sizeof(tag));
	make_cookie(reply.cookie, peer, period);
	make_cookie(earlier, peer, period - 1);
	if (!sodium_memcmp(knock->cookie, reply.cookie, COOKIE_SIZE) ||
	    !sodium_memcmp(knock->cookie, earlier, COOKIE_SIZE))
		return is_ours;
	if (is_ours && door_is_open())
		return true;
	/* Only a first knock gets one, or two parties could keep each other busy. */
	if (sodium_is_zero(knock->cookie, COOKIE_SIZE))
		network_send(peer, &reply, sizeof(reply));
	return false;
}

void door_note_host(const uint8_t host_key[PUBLIC_KEY_SIZE], bool knocks)
{
	const struct bindings *bindings = vault_bindings();
	uint8_t kept[MAX_BINDINGS][PUBLIC_KEY_SIZE];
	size_t count = 0;

	if (!vault_binding(host_key) || is_known_to_knock(host_key) == knocks)
		return;
	for (size_t i = 0; i < bindings->count; i++) {
		const uint8_t *key = bindings->list[i].key;

		if (memcmp(key, host_key, PUBLIC_KEY_SIZE) != 0 ? is_known_to_knock(key) : knocks)
			memcpy(kept[count++], key, PUBLIC_KEY_SIZE);
	}
	memcpy(hosts, kept, count * PUBLIC_KEY_SIZE);
	host_count = count;
	if (file_try_replace(HOSTS_FILE, bytes_of(hosts, count * PUBLIC_KEY_SIZE), 0600))
		note("cannot save '" HOSTS_FILE "'");
}
