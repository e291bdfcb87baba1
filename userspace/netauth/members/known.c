// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/report.h"
#include "known.h"

static uint64_t earlier(uint64_t a, uint64_t b)
{
	return a && (!b || a < b) ? a : b;
}

/* Where both have a key, the stricter word holds. */
static void join_users(struct enrolled *known, const struct roster *roster)
{
	for_each(user, known->users)
		user->revoked |= roster_revokes(roster, user);
	for_each(listed, roster->entries->users) {
		struct user *own = enrolled_user(known, &listed->key);
		const char *refusal = own ? NULL : enrolled_add_user(known, *listed);

		if (refusal)
			note("the roster's user %s is left out: %s", listed->name, refusal);
		if (!own)
			continue;
		own->weak |= listed->weak;
		own->expires = earlier(own->expires, listed->expires);
		own->in_roster = true;
	}
	/* A revocation counts whatever follows the key. */
	for_each(bad, known->bad_lines) {
		struct user *other = enrolled_user(known, &bad->user.key);

		if (other)
			other->revoked |= bad->user.revoked;
	}
}

static void join_hosts(struct enrolled *known, const struct enrolled *from)
{
	for_each(host, from->hosts) {
		struct host *own = enrolled_host(known, &host->key);
		const char *refusal = NULL;

		if (own) {
			own->expires = earlier(own->expires, host->expires);
			own->in_roster = true;
		} else if (!enrolled_revokes_host(known, &host->key)) {
			refusal = enrolled_add_host(known, *host);
		}
		if (refusal)
			note("the roster's host %s is left out: %s", host->name, refusal);
	}
}

struct enrolled *known_from(const struct enrolled *own, const struct roster *roster)
{
	const struct host *keeper = own->authority ? &own->authority->host : NULL;
	struct enrolled *known = xalloc(sizeof(*known));

	*known = (struct enrolled){
		.path = own->path, .bad_lines = own->bad_lines, .interface = own->interface,
		.port = own->port, .addresses = own->addresses, .authority = own->authority,
	};
	for_each(host, own->revoked_hosts)
		enrolled_add_revoked_host(known, *host);
	if (roster)
		for_each(host, roster->entries->revoked_hosts)
			enrolled_add_revoked_host(known, *host);
	for_each(user, own->users)
		enrolled_add_user(known, *user);
	join_hosts(known, own);
	if (roster) {
		join_users(known, roster);
		join_hosts(known, roster->entries);
	}
	/* The first roster comes from there. This is refused once the roster lists the host. */
	if (keeper && keeper->addresses.count && !enrolled_revokes_host(known, &keeper->key))
		enrolled_add_host(known, *keeper);
	return known;
}

struct enrolled *known_read(void)
{
	const struct enrolled *own = enrolled_read(true);

	return known_from(own, roster_read(own));
}
