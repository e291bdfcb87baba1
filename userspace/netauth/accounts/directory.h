/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Users and groups by name. For a source that is down, its last answer stands. */
#ifndef NETAUTH_DIRECTORY_H
#define NETAUTH_DIRECTORY_H

#include "answers.h"
#include "sources.h"

/* Whether a source that is down has no last answer to the question. */
enum doubt {
	DOUBT_NONE,
	DOUBT_UNUSED_SOURCE,	/* it has never answered, and may be one that nobody set up */
	DOUBT_OUTAGE,
};

struct finding {
	struct nss_entry entry;
	enum doubt doubt;
	const struct source *source;	/* of the entry */
};

struct finding directory_find(enum database database, const char *name);
/* Returns false if there is no such user, or group. */
bool directory_id(enum database database, const char *name, uint32_t *id);

/* The name of a source that has answered before and did not just now, or NULL. */
const char *directory_outage(void);
/* Keeps the answers that this command has used. It needs admin_lock(). */
void directory_save(void);

#endif /* NETAUTH_DIRECTORY_H */
