/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The part of a policy that the uAPI calls the annex. It is empty, or METADATA_MAGIC followed
 * by records. The kernel reads only the file trees and the accounts in it.
 */
#ifndef NETAUTH_METADATA_H
#define NETAUTH_METADATA_H

#include <linux/netauth.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define METADATA_MAGIC		"netauth annex 1"
#define METADATA_PADDED(len)	(((size_t)(len) + 3) & ~(size_t)3)

enum metadata_kind {
	/* The number is a service's port. */
	METADATA_SERVICE = 1,	/* its name */
	METADATA_READ = NETAUTH_RECORD_READ,
	METADATA_EXECUTE = NETAUTH_RECORD_EXECUTE,
	METADATA_WRITE = NETAUTH_RECORD_WRITE,
	/* The number is what the name stood for. */
	METADATA_USER,
	METADATA_GROUP,
	/* Where the policy came from. */
	METADATA_CONFIG,
	METADATA_PATH,
	METADATA_TEXT,
	/* A path that a rule names. */
	METADATA_PROGRAM,
	/* The number is a uid. */
	METADATA_ACCOUNT = NETAUTH_RECORD_ACCOUNT,
	METADATA_GROUPS,	/* "GID,GID" */
	/* "NAME ADDRESS,ADDRESS": one to connect to, and one that a rule names. */
	METADATA_HOST,
	METADATA_RULE_HOST,
};

struct metadata {
	char *data;		/* for free() */
	size_t size;
};

/* Reads that of the policy in force, and checks its form. */
int metadata_read(struct metadata *metadata);
/* Likewise, from /dev/netauth as it was opened before. */
int metadata_read_from(int device, struct metadata *metadata);
bool metadata_is_well_formed(const struct metadata *metadata);
/* With @record NULL, the first. NULL after the last. */
const struct netauth_record *metadata_next(const struct metadata *metadata,
					    const struct netauth_record *record);

#define for_each_record(record, metadata) \
	for (const struct netauth_record *record = NULL; \
	     (record = metadata_next(metadata, record));)

/* What follows the name in the record of this kind, or NULL. Names may be in any case. */
const char *metadata_host(const struct metadata *metadata, enum metadata_kind kind,
			  const char *name);

/* The port of a service, by its number or its name in the policy in force. */
int metadata_port(const char *service);

#endif /* NETAUTH_METADATA_H */
