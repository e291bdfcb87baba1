/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The key stores that this run sees, and searches in them. */
#ifndef NCRTOOL_STORES_H
#define NCRTOOL_STORES_H

#include <ncr/store.h>

#include "common/bytes.h"

struct entry {
	struct ncr_store *store;
	struct ncr_object *object;	/* NULL for a file that could not be read */
	int error;			/* then its errno, */
	const char *problem;		/* and a sentence on it */
};

struct entries {
	struct entry *at;
	size_t count;
};

#define for_each_entry(entry, entries) \
	for (struct entry *entry = (entries).at; entry < (entries).at + (entries).count; entry++)

/* What --store or $NCR_STORE names, or NULL. */
const char *stores_override(void);
/* The stores, and then NULL. New objects go to the first. */
struct ncr_store **stores(void);

/* Store by store, everything of @kind unless zero, with @label and @id unless NULL. */
struct entries stores_find(enum ncr_kind kind, const char *label, struct bytes id);

struct bytes object_field(const struct ncr_object *object, enum ncr_field field);
void object_set(struct ncr_object *object, enum ncr_field field, struct bytes value);
struct ncr_object *object_new(enum ncr_kind kind, const char *label);

#endif /* NCRTOOL_STORES_H */
