/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The file "enrolled": the users' and hosts' public keys, and this host's end of the tunnel. */
#ifndef NETAUTH_ENROLLED_H
#define NETAUTH_ENROLLED_H

#include <linux/netauth.h>
#include <sys/types.h>

#include "prefix.h"

#define ENROLLED_FILE		"enrolled"
#define ENROLLED_MAX_USERS	10000

struct key {
	uint8_t bytes[NETAUTH_KEY_SIZE];
};

/* One of a user's keys. It is kept once revoked, to check old logs and to refuse its return. */
struct user {
	struct key key;
	const char *name;
	uid_t uid;
	bool revoked;
};

struct host {
	struct key key;
	const char *name;
	struct prefixes addresses;
	const char *endpoint;		/* or NULL */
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
	LIST(struct host) hosts;
	LIST(struct bad_line) bad_lines;
	void *by_key;			/* a tsearch() tree of the users' places */

	/* The interface is NULL unless 'netauth tunnel' looks after it. */
	const char *interface;
	uint32_t port;
	struct prefixes addresses;
};

bool key_parse(const char *text, struct key *key);
const char *key_text(const struct key *key);

static inline bool key_equal(const struct key *a, const struct key *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* A missing file is empty. Bad lines are reported, and then fatal unless @lenient. */
struct enrolled *enrolled_read(bool lenient);
void enrolled_write(const struct enrolled *enrolled);

/* NULL if there is none. */
struct user *enrolled_user(const struct enrolled *enrolled, const struct key *key);

/* These two return NULL, or else why they refuse. */
const char *enrolled_add_user(struct enrolled *enrolled, struct user user);
const char *enrolled_add_host(struct enrolled *enrolled, struct host host);

/* These two return false if no line has that name, and @key unless that is NULL. */
bool enrolled_revoke_user(struct enrolled *enrolled, const char *name, const struct key *key);
/* If only bad lines had the name, @taken is left as it is. */
bool enrolled_take_host(struct enrolled *enrolled, const char *name, const struct key *key,
			struct host *taken);

bool endpoint_is_valid(const char *endpoint);

#endif /* NETAUTH_ENROLLED_H */
