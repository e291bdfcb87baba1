/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One question to one NSS module. It may outlast its caller, so it shares no memory with it. */
#ifndef NETAUTH_LOOKUP_H
#define NETAUTH_LOOKUP_H

#include <nss.h>

#include "sources.h"

struct lookup {
	enum database database;
	void *function;			/* the module's, of the name in lookup_functions[] */
	/* In its place, for a module that can only list all groups. */
	nss_setgrent *setgrent;
	nss_getgrent_r *getgrent;
	nss_endgrent *endgrent;

	char *entry;			/* out: as source_ask() returns it, but for free() */
	char name[];
};

extern const char *const lookup_functions[DB_COUNT];

/* These print an entry as sources.h describes it. */
void describe_passwd(FILE *entry, const struct passwd *user);
void describe_shadow(FILE *entry, const struct spwd *shadow);

/* A thread's function. It takes a struct lookup. */
void *lookup_run(void *arg);

#endif /* NETAUTH_LOOKUP_H */
