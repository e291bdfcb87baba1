/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Every sealed key that root can find: in the system's store, each user's, and those named. */
#ifndef NCRTOOL_SEALED_H
#define NCRTOOL_SEALED_H

#include <ncr/store.h>

#include "common/bytes.h"

struct tally {
	size_t done;
	size_t beyond_help;	/* damaged, or sealed under a master key that this host lacks */
	size_t failed;		/* files and stores that could not be read or written */
};

/* What the object has under a master key. It may be empty. */
struct bytes sealed_part(const struct ncr_object *object);
/* Visits the objects of one store that can have such a part. */
int sealed_search(struct ncr_store *store, ncr_store_visit visit, void *arg);

/* The path of a store that has one, or NULL. */
const char *sealed_find_any(void);
/* Seals them all under the first master key. Each problem is reported, and stops nothing. */
struct tally sealed_reseal_all(void);
/* Likewise, those of one store. */
struct tally sealed_reseal(const char *path);

#endif /* NCRTOOL_SEALED_H */
