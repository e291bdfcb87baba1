/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An object in a lower tree, and what can be told of it. */
#ifndef ZIA_LOWER_NODE_H
#define ZIA_LOWER_NODE_H

#include <sys/stat.h>

#include "decrypt.h"
#include "entries.h"

/* It lives in xalloc()'s memory, until the walk has left it. */
struct node {
	struct node *parent;	/* NULL at the top */
	unsigned int depth;
	int dir;		/* with @lower, where it is */
	const char *lower;
	const char *name;	/* NULL if that is not known */
	struct stat st;
	int fd;			/* of a file or a directory that could be opened, or -1 */

	enum health health;	/* of its header, its target or its keyfile */
	const char *problem;	/* unless it is sound or locked */
	bool is_unexpected;	/* its directory does not accept its set */
	struct dirkey keys[2];	/* only a directory that is being rekeyed has two */
	size_t key_count;

	/* A file. */
	struct header *header;	/* NULL if it is too short for one */

	/* A symlink. */
	const char *target;

	/* A directory. */
	struct listing listing;
	struct bytes keyfile;	/* if it is damaged or missing: what it must have been, if known */
	bool is_foreign;	/* it is no part of the volume, but may hold some */
	bool has_nameless_child;	/* which a sidecar of nothing may belong to */
	bool has_unknown_child;	/* a subdirectory whose grant cannot be worked out */
	bool *is_needed_grant;	/* for each name in @listing */

	/* For the walk's user. */
	int copy;
	const char *copy_name;
};

/* Whether the name is that of a keyfile, a draft, a sidecar or a grant. */
bool entry_is_hidden(const char *name);
/* Whether the store has a use for the name. */
bool entry_is_of_store(const char *name);

/* Opens it and fills in all but its name. Reports nothing. */
void node_examine(struct node *node);
/* Whether the directory has an entry that may be an object. */
bool node_has_objects(const struct node *node);

/* From the top of the walk. The first is NULL if a name on the way is not known. */
const char *node_path(const struct node *node);
const char *node_lower_path(const struct node *node);

#endif /* ZIA_LOWER_NODE_H */
