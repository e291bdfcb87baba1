/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Searches in the key stores, and their objects. */
#ifndef NCRTOOL_STORES_H
#define NCRTOOL_STORES_H

#include "common/bytes.h"
#include "common/stores.h"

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

/* Store by store, everything of @kind unless zero, with @label and @id unless NULL. */
struct entries stores_find(enum ncr_kind kind, const char *label, struct bytes id);
struct entries store_find(struct ncr_store *store, enum ncr_kind kind, const char *label);

struct bytes object_field(const struct ncr_object *object, enum ncr_field field);
void object_set(struct ncr_object *object, enum ncr_field field, struct bytes value);
struct ncr_object *object_new(enum ncr_kind kind, const char *label);

#endif /* NCRTOOL_STORES_H */
