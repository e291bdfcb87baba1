/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The users, hosts and revocations that an authority has signed. netauth-fleet.md has the form. */
#ifndef NETAUTH_ROSTER_H
#define NETAUTH_ROSTER_H

#include "enrolled.h"

#define ROSTER_FILE		"roster"
#define ROSTER_SIGNATURE_SIZE	64
/* The last line: the keyword, a space, the signature in base64, and a line feed. */
#define ROSTER_END_SIZE		(sizeof("signature") + 88 + 1)

struct roster {
	uint32_t serial;
	uint32_t signed_at;		/* seconds since 1970 */
	uint32_t lifetime;		/* seconds, after which it is stale */
	struct enrolled *entries;
	const char *text;		/* as it was signed, and then the last line */
};

/* NULL, with *@problem set, unless @authority signed @text. @path is for messages. */
struct roster *roster_parse(const char *path, const char *text, const struct key *authority,
			    const char **problem);
/* The one that this host has taken. NULL if there is none; a bad one is reported too. */
struct roster *roster_read(const struct enrolled *enrolled);
/* Sets its text from its other fields. @sign gives an Ed25519 signature. */
void roster_sign(struct roster *roster, struct bytes (*sign)(struct bytes message));
/* Makes it this host's, and copies into @enrolled, and its file, what it revokes there. */
void roster_keep(const struct roster *roster, struct enrolled *enrolled);

/* Whether it keeps a key that a host has enrolled by itself from counting. */
bool roster_revokes(const struct roster *roster, const struct user *user);

static inline uint64_t roster_due(const struct roster *roster)
{
	return (uint64_t)roster->signed_at + roster->lifetime;
}

#endif /* NETAUTH_ROSTER_H */
