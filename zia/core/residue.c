// SPDX-License-Identifier: GPL-2.0-only
/*
 * Wipes names that the dcache is done with. A short one lies in its dentry. A
 * long one is allocated apart, and counted: a rename shares it between dentries
 * and snapshots, any of which may be the last to let go, and none of which wipes.
 * So we hold on to such a name too, until ours is the only reference.
 */

#include <linux/cleanup.h>
#include <linux/rbtree.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "base/compat.h"
#include "base/internals.h"
#include "residue.h"

struct watched {
	struct rb_node node;
	struct name_snapshot snapshot;
};

static void sweep_later(struct work_struct *work);

static struct rb_root watched_names = RB_ROOT;	/* by address, under watched_lock */
static DEFINE_SPINLOCK(watched_lock);
static DECLARE_DELAYED_WORK(sweeper, sweep_later);

static bool has_long_name(const struct dentry *dentry)
{
	return dentry->d_name.name != dentry->d_iname;
}

static void wipe_name(const struct qstr *name)
{
	memzero_explicit((void *)name->name, name->len);
}

static const struct qstr *name_at(const struct rb_node *node)
{
	return &rb_entry(node, struct watched, node)->snapshot.name;
}

static int compare_names(struct rb_node *a, const struct rb_node *b)
{
	return (name_at(a)->name > name_at(b)->name) - (name_at(a)->name < name_at(b)->name);
}

/* For a dentry that is about to give up its name, while others may still read that. */
void zia_residue_watch(struct dentry *dentry)
{
	struct watched *watched;
	bool known;

	if (!has_long_name(dentry))
		return;
	watched = kmalloc(sizeof(*watched), GFP_NOFS | __GFP_NOFAIL);
	take_dentry_name_snapshot(&watched->snapshot, dentry);
	scoped_guard(spinlock, &watched_lock)
		known = rb_find_add(&watched->node, &watched_names, compare_names);
	if (known) {
		release_dentry_name_snapshot(&watched->snapshot);
		kfree(watched);
	}
	queue_delayed_work(system_dfl_wq, &sweeper, HZ / 4);
}

/* For a dentry that is dead. */
void zia_residue_wipe(struct dentry *dentry)
{
	memzero_explicit(dentry->d_iname, sizeof(dentry->d_iname));
	if (!has_long_name(dentry))
		return;
	if (zia_name_has_one_holder(&dentry->d_name))
		wipe_name(&dentry->d_name);
	else
		zia_residue_watch(dentry);
}

void zia_residue_sweep(void)
{
	struct rb_node *node, *next;

	spin_lock(&watched_lock);
	for (node = rb_first(&watched_names); node; node = next) {
		struct watched *watched = rb_entry(node, struct watched, node);

		next = rb_next(node);
		if (!zia_name_has_one_holder(&watched->snapshot.name))
			continue;
		rb_erase(node, &watched_names);
		wipe_name(&watched->snapshot.name);
		release_dentry_name_snapshot(&watched->snapshot);
		kfree(watched);
	}
	spin_unlock(&watched_lock);
}

static void sweep_later(struct work_struct *work)
{
	zia_residue_sweep();
}

void zia_residue_exit(void)
{
	cancel_delayed_work_sync(&sweeper);
	zia_residue_sweep();
}
