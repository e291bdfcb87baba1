/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The file trees that a worker and its descendants are kept to. Landlock would
 * do, if a module could apply it: a listener can leave out any step of its own.
 */
#ifndef _NETAUTH_TREES_H
#define _NETAUTH_TREES_H

#include <linux/uidgid.h>

struct netauth_ruleset;
struct netauth_trees;
struct path;

/* How many exist. While there is none, no hook needs to look for them. */
extern atomic_t netauth_trees_count;

/* They allow nothing until they are opened. NULL if the service has none. */
struct netauth_trees *netauth_trees_new(const struct netauth_ruleset *policy, u16 port,
					kuid_t account);
/* By the worker, while it has one thread. It may wait for a file system. */
int netauth_trees_open(struct netauth_trees *trees);

/* These take NULL too, and never sleep. */
struct netauth_trees *netauth_trees_get(struct netauth_trees *trees);
void netauth_trees_put(struct netauth_trees *trees);
/* @access is of MAY_READ, MAY_WRITE and MAY_EXEC. */
bool netauth_trees_allow(const struct netauth_trees *trees, const struct path *path, int access);

#endif /* _NETAUTH_TREES_H */
