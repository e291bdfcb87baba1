/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The annex is the part of a policy that the kernel only keeps. It is empty, or
 * ANNEX_MAGIC followed by records, each padded to a multiple of four bytes.
 */
#ifndef NETAUTH_ANNEX_H
#define NETAUTH_ANNEX_H

#include <pwd.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ANNEX_MAGIC		"netauth annex 1"
#define ANNEX_PADDED(len)	(((size_t)(len) + 3) & ~(size_t)3)

enum annex_kind {
	/* The number is a service's port. */
	ANNEX_SERVICE = 1,	/* its name */
	ANNEX_READ,		/* a tree that its workers may use */
	ANNEX_EXECUTE,
	ANNEX_WRITE,
	/* The number is what the name stood for. */
	ANNEX_USER,
	ANNEX_GROUP,
	/* Where the policy came from. */
	ANNEX_CONFIG,
	ANNEX_PATH,
	ANNEX_TEXT,
	/* A path that a rule names. */
	ANNEX_PROGRAM,
	/* The number is the uid of a user whom a directory service keeps. */
	ANNEX_REMOTE_USER,	/* "NAME:HOME:SHELL" */
};

struct annex_record {
	uint32_t kind;
	uint32_t number;
	uint32_t size;		/* of the text, with its zero byte */
	char text[];
};

struct annex {
	char *data;		/* for free() */
	size_t size;
};

/* Reads that of the policy in force, and checks its form. */
int annex_read(struct annex *annex);
bool annex_is_well_formed(const struct annex *annex);
/* With @record NULL, the first. NULL after the last. */
const struct annex_record *annex_next(const struct annex *annex, const struct annex_record *record);

#define for_each_record(record, annex) \
	for (const struct annex_record *record = NULL; (record = annex_next(annex, record));)

/*
 * Sets the name, home and shell in @user, though the directory service be down. They may point
 * into @text, or where getpwuid() keeps them. Returns false if the user is unknown.
 */
bool annex_user(const struct annex *annex, uid_t uid, struct passwd *user, char *text, size_t size);

/* The port of a service, by its number or its name in the policy in force. */
int annex_port(const char *service);

#endif /* NETAUTH_ANNEX_H */
