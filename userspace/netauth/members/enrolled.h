/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Users' and hosts' public keys: those of the file "enrolled", of a roster, or of both. */
#ifndef NETAUTH_ENROLLED_H
#define NETAUTH_ENROLLED_H

#include <sys/types.h>

#include "netauth/prefix.h"

#define ENROLLED_MAX_USERS	10000
/* A roster knows only names. Each host has its own numbers for them. */
#define NO_UID			((uid_t)-1)

struct key {
	uint8_t bytes[32];
};

/* One of a user's keys. It is kept once revoked, to check old logs and to refuse its return. */
struct user {
	struct key key;
	const char *name;
	uid_t uid;
	uint64_t expires;		/* seconds since 1970, or zero */
	bool revoked;
	bool weak;			/* a program holds the key, and not NCR */
	bool in_roster;
};

struct host {
	struct key key;
	const char *name;
	struct prefixes addresses;	/* none once it is revoked */
	const char *endpoint;		/* or NULL */
	uint64_t expires;
	bool in_roster;
};

/* Who signs this host's rosters. */
struct authority {
	struct key key;
	struct host host;		/* with no address, rosters come only as files */
	bool is_here;
};

/* A line that makes no sense. It grants nothing, and is written back as it was. */
struct bad_line {
	const char *text;		/* NULL once it has been dropped */
	const char *host;		/* the name, if it begins like a host's line */
	struct user user;		/* as much as could be read, if it begins like a user's */
};

struct enrolled {
	const char *path;
	LIST(struct user) users;
	LIST(struct host) hosts, revoked_hosts;
	LIST(const char *) barred;	/* in a roster: users whose other keys count nowhere */
	LIST(struct bad_line) bad_lines;
	/* tsearch() trees. */
	void *users_by_key, *revoked_by_key, *barred_by_name;
	void *hosts_by_key, *hosts_by_name, *hosts_by_address;

	/* The interface is NULL unless 'netauth tunnel' looks after it. */
	const char *interface;
	uint32_t port;
	struct prefixes addresses;
	struct authority *authority;	/* or NULL */
};

bool key_parse(const char *text, struct key *key);
const char *key_text(const struct key *key);

static inline bool key_equal(const struct key *a, const struct key *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* These give NULL if there is none. */
struct user *enrolled_user(const struct enrolled *enrolled, const struct key *key);
struct host *enrolled_host(const struct enrolled *enrolled, const struct key *key);
struct host *enrolled_host_named(const struct enrolled *enrolled, const char *name);
/* One whose addresses overlap @prefix. */
struct host *enrolled_host_at(const struct enrolled *enrolled, struct prefix prefix);

bool enrolled_revokes_host(const struct enrolled *enrolled, const struct key *key);
bool enrolled_bars(const struct enrolled *enrolled, const char *name);

/* These two return NULL, or else why they refuse. */
const char *enrolled_add_user(struct enrolled *enrolled, struct user user);
const char *enrolled_add_host(struct enrolled *enrolled, struct host host);
void enrolled_add_revoked_host(struct enrolled *enrolled, struct host host);
void enrolled_bar(struct enrolled *enrolled, const char *name);

/* These two return false if no line has that name, and @key unless that is NULL. */
bool enrolled_revoke_user(struct enrolled *enrolled, const char *name, const struct key *key);
/* If only bad lines had the name, @taken is left as it is. */
bool enrolled_take_host(struct enrolled *enrolled, const char *name, const struct key *key,
			struct host *taken);

bool endpoint_is_valid(const char *endpoint);
bool has_expired(uint64_t expires);

#endif /* NETAUTH_ENROLLED_H */
