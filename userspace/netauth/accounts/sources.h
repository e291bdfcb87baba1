/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sources of nsswitch.conf, one at a time. The C library's own calls report a source that is
 * down as one that has no such name, so these use the modules' interface instead.
 */
#ifndef NETAUTH_SOURCES_H
#define NETAUTH_SOURCES_H

#include "netauth/list.h"

/* With what an entry of each holds. */
enum database {
	DB_PASSWD,	/* "PASSWORD,UID,GID:HOME:SHELL" */
	DB_SHADOW,	/* "PASSWORD", and ",DAY" if the account closes on that day */
	DB_GROUP,	/* "GID" */
	DB_INITGROUPS,	/* a user's groups: "GID,GID,..." */
	DB_COUNT
};

enum password {
	PASSWORD_OPEN,
	PASSWORD_LOCKED,
	/* A lone "!". useradd writes it when given no password, and locking leaves it as it is. */
	PASSWORD_UNSET,
};

struct source {
	const char *name;
	struct module *module;
	bool is_installed;
	bool ends_if_found, ends_if_absent;
};

struct sources {
	struct source *at;
	size_t count;
};

extern const char *const database_names[DB_COUNT];

/* It leaves out those whose module has no such database. */
struct sources sources_of(enum database database);
bool source_is_local(const struct source *source);
/* The entry, "" if there is none, or NULL if the source does not answer. */
const char *source_ask(const struct source *source, enum database database, const char *name);

#endif /* NETAUTH_SOURCES_H */
