// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who may use an inode: someone whom the lower inode admits, and for whom a token
 * has a KEK of its set, or of both sets during a rekey.
 *
 * Nobody waits for a token with a directory locked, since other users may need
 * it. Such a call restarts instead, and then waits in its walk of the path.
 */

#include <linux/sched/signal.h>

#include "access.h"
#include "base/inode.h"
#include "cache/gate.h"
#include "cache/restart.h"
#include "core/update.h"
#include "operations.h"

/* The set that keeps @cred out, with the reason in @err. A refusal outranks an absence. */
static struct zia_set *blocking_set(const struct inode *inode, const struct cred *cred, int *err)
{
	struct zia_set *next = READ_ONCE(zia_inode(inode)->next.set);
	struct zia_set *set = zia_inode_set(inode);
	int next_err;

	*err = zia_gate_check(set, cred);
	if (likely(!next) || *err == -EACCES)
		return set;
	next_err = zia_gate_check(next, cred);
	if (!next_err)
		return set;
	*err = next_err;
	return next;
}

/* 0, -EAGAIN or -EACCES. Never sleeps. */
int zia_access_check(const struct inode *inode)
{
	int err;

	blocking_set(inode, current_cred(), &err);
	return err;
}

/* With no lock held. */
int zia_access_wait(const struct inode *inode)
{
	struct zia_set *set;
	int err;

	for (;;) {
		set = blocking_set(inode, current_cred(), &err);
		if (err != -EAGAIN)
			return err;
		err = zia_gate(set, current_cred());
		if (err)
			return err;
	}
}

/* For a call that may have come through a descriptor, with no path to wait in. */
int zia_access_wait_locked(struct inode *inode, const struct cred *cred)
{
	struct zia_set *set;
	int err;

	for (;;) {
		set = blocking_set(inode, cred, &err);
		if (err != -EAGAIN)
			return err;
		err = zia_gate_locked(set, cred, inode);
		if (err)
			return err;
	}
}

/* The same, for ->iterate_shared(). */
int zia_access_wait_listing(struct file *file)
{
	int err;
	struct zia_set *set = blocking_set(file_inode(file), file->f_cred, &err);

	if (err != -EAGAIN)
		return err;
	return zia_gate_file(set, file) ?: zia_restart_if_away(-EAGAIN);
}

/* For a call that has had no effect. After -ESTALE, the VFS walks the path once more. */
int zia_restart_if_away(int err)
{
	if (err != -EAGAIN || current->flags & PF_KTHREAD)
		return err;
	return zia_can_restart() ? zia_restart_in_cwd() : -ESTALE;
}

/* Whether an object can pass between two directories as it is. */
bool zia_same_sets(const struct inode *a, const struct inode *b)
{
	return zia_inode_set(a) == zia_inode_set(b) &&
	       READ_ONCE(zia_inode(a)->next.set) == READ_ONCE(zia_inode(b)->next.set);
}

static bool needs_token(const struct inode *inode, int mask)
{
	/* The open of a file that this very call has made, and so could not repeat. */
	if (mask == MAY_OPEN)
		return false;
	/* The way to a mount's status. Listing the root has a check of its own. */
	return mask != (MAY_OPEN | MAY_READ) || inode != d_inode(inode->i_sb->s_root);
}

static bool may_hold_locks(int mask)
{
	return mask & MAY_WRITE && !(mask & (MAY_OPEN | MAY_ACCESS));
}

/* See zia_restart_in_cwd(). A directory has one name. */
static bool searches_cwd(struct inode *inode, int mask)
{
	struct dentry *alias;
	bool is_cwd;

	if (mask != MAY_EXEC || !zia_can_restart() || READ_ONCE(zia_inode(inode)->next.set))
		return false;
	alias = d_find_any_alias(inode);
	is_cwd = alias && zia_is_cwd(alias);
	dput(alias);
	return is_cwd;
}

int zia_permission(struct mnt_idmap *idmap, struct inode *inode, int mask)
{
	struct inode *lower = READ_ONCE(inode->i_private);
	int err;

	/* Under RCU, an inode that is being evicted. */
	if (unlikely(!lower))
		return -ECHILD;

	/* The VFS reads these from the upper inode: for the sticky bit, and to run a program. */
	if (unlikely(inode->i_mode != lower->i_mode || !uid_eq(inode->i_uid, lower->i_uid) ||
		     !gid_eq(inode->i_gid, lower->i_gid))) {
		if (mask & MAY_NOT_BLOCK)
			return -ECHILD;
		zia_inode_refresh(inode);
	}
	err = inode_permission(&nop_mnt_idmap, lower, mask);
	if (err)
		return err;

	err = zia_access_check(inode);
	if (likely(!err) || !needs_token(inode, mask))
		return 0;
	if (mask & MAY_NOT_BLOCK)
		return -ECHILD;
	if (err != -EAGAIN)
		return err;
	/* Every operation that changes something checks again. */
	return may_hold_locks(mask) || searches_cwd(inode, mask) ? 0 : zia_access_wait(inode);
}
