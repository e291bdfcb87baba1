/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Goes through a lower tree. It reports what is foreign, locked or misplaced. What is wrong with
 * a header, a target or a keyfile is for the visitor to report, since that may be able to mend it.
 */
#ifndef ZIA_LOWER_WALK_H
#define ZIA_LOWER_WALK_H

#include "node.h"

struct visitor {
	/* For every object. A directory's entries follow if it returns true, and then @leave. */
	bool (*enter)(struct node *node);
	void (*leave)(struct node *node);
	/* It also enters the directories that are no part of the volume, for what is ours there. */
	bool searches;
};

typedef void attribute_fn(void *arg, const char *name, struct bytes value);

/* Lets the program hold a descriptor for each level of a deep tree. */
void walk_allow_depth(void);
/* A directory, or one file. Dies if @path cannot be opened. */
struct node *walk_open(const char *path);
/* Comes after sets_use_keys(). Dies if it is nothing of a volume, or of one that is too new. */
void walk_examine_top(struct node *top, const char *path);
void walk(struct node *node, const struct visitor *visitor);

/* Reports @node's problem, if it has one. */
void report_problem(const struct node *node);
/* Reports the extended attributes that are damaged, and calls @visit, unless NULL, for the rest. */
void walk_attributes(const struct node *node, attribute_fn *visit, void *arg);
/* The same, as they are stored. */
void walk_raw_attributes(const struct node *node, attribute_fn *visit, void *arg);

#endif /* ZIA_LOWER_WALK_H */
