// SPDX-License-Identifier: GPL-2.0-only

#include <linux/namei.h>

#include "base/compat.h"
#include "base/inode.h"
#include "cache/gate.h"
#include "cache/restart.h"
#include "cache/user.h"
#include "dentry.h"
#include "lower/hidden.h"
#include "residue.h"
#include "update.h"

/* Takes over the reference to @lower. */
void zia_dentry_set_lower(struct dentry *dentry, struct dentry *lower)
{
	dput(xchg(&dentry->d_fsdata, lower));
}

static bool matches_lower(struct dentry *dentry)
{
	const struct inode *inode = d_inode_rcu(dentry);
	const struct dentry *lower = zia_lower_dentry(dentry);

	return lower && !d_unhashed(lower) &&
	       d_inode_rcu(lower) == (inode ? READ_ONCE(inode->i_private) : NULL);
}

/* While an object is being made, the lower dentry is ahead of ours, which must stay hashed. */
static bool may_be_under_way(struct dentry *dentry)
{
	struct inode *dir = d_inode_rcu(READ_ONCE(dentry->d_parent));

	return d_really_is_negative(dentry) && dir && inode_is_locked(dir);
}

static noinline int ask_lower(struct dentry *dentry, unsigned int flags)
{
	struct dentry *lower, *parent;
	struct name_snapshot name;
	int valid;

	if (flags & LOOKUP_RCU)
		return -ECHILD;
	scoped_guard(rcu) {
		lower = zia_lower_dentry(dentry);
		if (!lockref_get_not_dead(&lower->d_lockref))
			return 0;
	}
	parent = dget_parent(lower);
	take_dentry_name_snapshot(&name, lower);
	valid = revalidate_with(lower->d_op, d_inode(parent), &name.name, lower,
				flags & LOOKUP_REVAL);
	release_dentry_name_snapshot(&name);
	dput(parent);
	if (!valid)
		d_invalidate(lower);
	dput(lower);
	return valid;
}

/* See zia_restart_in_cwd(). */
static bool is_in_locked_cwd(struct dentry *dentry)
{
	struct dentry *parent = READ_ONCE(dentry->d_parent);
	struct inode *dir = zia_is_cwd(parent) ? d_inode_rcu(parent) : NULL;

	return dir && zia_can_restart() &&
	       zia_gate_check(zia_inode_set(dir), current_cred()) == -EAGAIN;
}

/* Notices what was removed from the lower directory, or added to it, behind our back. */
static int zia_d_revalidate(struct inode *dir, const struct qstr *name, struct dentry *dentry,
			    unsigned int flags)
{
	bool must_wait;

	scoped_guard(rcu)
		must_wait = is_in_locked_cwd(dentry);
	if (unlikely(must_wait))
		return flags & LOOKUP_RCU ? -ECHILD : zia_restart_in_cwd();

	scoped_guard(rcu) {
		if (unlikely(!matches_lower(dentry))) {
			if (flags & LOOKUP_RCU)
				return -ECHILD;
			if (may_be_under_way(dentry))
				return 1;
			smp_rmb(); /* Pairs with the unlocking of the directory. */
			return matches_lower(dentry);
		}
		if (likely(!(zia_lower_dentry(dentry)->d_flags & DCACHE_OP_REVALIDATE)))
			return 1;
	}
	return ask_lower(dentry, flags);
}

/* A name that is closed while its owner is away is not cached. */
static int zia_d_delete(const struct dentry *dentry)
{
	return zia_user_access(zia_inode_set(d_inode(dentry->d_parent)), current_cred()) != 0;
}

static void zia_d_release(struct dentry *dentry)
{
	zia_dentry_set_lower(dentry, NULL);
	zia_residue_wipe(dentry);
}

DEFINE_REVALIDATE_OP(revalidate_op, zia_d_revalidate);

const struct dentry_operations zia_dentry_operations = {
	.d_revalidate	= revalidate_op,
	.d_delete	= zia_d_delete,
	.d_release	= zia_d_release,
};

/* Wipes every name that is not in use. The inodes, and the lower dentries, stay cached. */
void zia_dentries_forget(struct super_block *sb)
{
	struct zia_mount *mount = zia_mount(sb);

	scoped_guard(rwsem_read, &mount->live_lock) {
		if (mount->live)
			shrink_dcache_sb(sb);
	}
	zia_residue_sweep();
}

static int sync_hidden(struct inode *dir)
{
	struct zia_inode *zi = zia_inode(dir);
	/* Pairs with zia_dir_write_hidden(). */
	unsigned int written = smp_load_acquire(&zi->hidden_written);
	int err;

	if (READ_ONCE(zi->hidden_synced) == written)
		return 0;
	err = zia_tree_sync(dir->i_sb, zi->lower);
	if (!err)
		WRITE_ONCE(zi->hidden_synced, written);
	return err;
}

/*
 * Makes durable the keyfiles, sidecars and grants on the way to @dentry. Btrfs
 * logs a synced file's ancestors, but not their other entries. It also logs each
 * name that the file gets later, so this comes before a rename or a link too.
 */
int zia_dentry_sync(struct dentry *dentry)
{
	struct dentry *parent;
	int err = 0;

	if (zia_tree_commits_in_order(dentry->d_sb))
		return 0;
	for (dget(dentry); !err && !IS_ROOT(dentry); dentry = parent) {
		parent = dget_parent(dentry);
		dput(dentry);
		err = sync_hidden(d_inode(parent));
	}
	dput(dentry);
	return err;
}
