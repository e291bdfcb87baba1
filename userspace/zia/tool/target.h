/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tree that zia recover or zia backup writes. What fails is reported as a finding. */
#ifndef ZIA_TARGET_H
#define ZIA_TARGET_H

#include "zia/volume/node.h"

/* Where an object goes. */
struct place {
	const struct node *node;
	int dir;
	const char *name;
	struct bytes acl;	/* set last, since it may take away the right to set the rest */
};

/* What an object is given. */
struct filler {
	/* False, with errno set, if it cannot write the empty file @out. */
	bool (*contents)(const struct node *node, int out);
	/* Calls target_set_attribute() for each. */
	void (*attributes)(struct place *place);
};

/*
 * Gives the place of the top @node, which is made already if it is a directory. Dies if @path will
 * not do, or if @check, unless that is NULL, finds a fault with the empty directory.
 */
struct place target_open(const struct node *node, const char *path, const struct filler *filler,
			 const char *(*check)(int dir));
/* Flushes it, and returns the number of objects. */
uint64_t target_finish(void);

/* Anything but a directory, with its metadata. */
bool target_make_object(struct place *place);
/* Opens it too, or returns -1. Its metadata comes after its entries. */
int target_make_directory(const struct place *place);
void target_set_metadata(struct place *place);
void target_set_attribute(void *arg, const char *name, struct bytes value);

#endif /* ZIA_TARGET_H */
