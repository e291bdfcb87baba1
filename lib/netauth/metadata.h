/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The part of a policy that the kernel only keeps, and that its uAPI calls the annex. It is
 * empty, or METADATA_MAGIC followed by records, each padded to a multiple of four bytes.
 */
#ifndef NETAUTH_METADATA_H
#define NETAUTH_METADATA_H

#include <pwd.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define METADATA_MAGIC		"netauth annex 1"
#define METADATA_PADDED(len)	(((size_t)(len) + 3) & ~(size_t)3)

enum metadata_kind {
	/* The number is a service's port. */
	METADATA_SERVICE = 1,	/* its name */
	METADATA_READ,		/* a tree that its workers may use */
	METADATA_EXECUTE,
	METADATA_WRITE,
	/* The number is what the name stood for. */
	METADATA_USER,
	METADATA_GROUP,
	/* Where the policy came from. */
	METADATA_CONFIG,
	METADATA_PATH,
	METADATA_TEXT,
	/* A path that a rule names. */
	METADATA_PROGRAM,
	/* The number is the uid of a user whom a directory service keeps. */
	METADATA_REMOTE_USER,	/* "NAME:HOME:SHELL" */
};

struct metadata_record {
	uint32_t kind;
	uint32_t number;
	uint32_t size;		/* of the text, with its zero byte */
	char text[];
};

struct metadata {
	char *data;		/* for free() */
	size_t size;
};

/* Reads that of the policy in force, and checks its form. */
int metadata_read(struct metadata *metadata);
bool metadata_is_well_formed(const struct metadata *metadata);
/* With @record NULL, the first. NULL after the last. */
const struct metadata_record *metadata_next(const struct metadata *metadata,
					    const struct metadata_record *record);

#define for_each_record(record, metadata) \
	for (const struct metadata_record *record = NULL; \
	     (record = metadata_next(metadata, record));)

/*
 * Sets the name, home and shell in @user, though the directory service be down. They may point
 * into @text, or where getpwuid() keeps them. Returns false if the user is unknown.
 */
bool metadata_user(const struct metadata *metadata, uid_t uid, struct passwd *user, char *text,
		   size_t size);

/* The port of a service, by its number or its name in the policy in force. */
int metadata_port(const char *service);

#endif /* NETAUTH_METADATA_H */
