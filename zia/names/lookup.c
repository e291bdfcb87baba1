// SPDX-License-Identifier: GPL-2.0-only
/* From a name to an inode, and to the set that the inode is expected to have. */

#include "access.h"
#include "base/compat.h"
#include "base/log.h"
#include "base/trace.h"
#include "core/dentry.h"
#include "core/keyfile.h"
#include "grant.h"
#include "iget.h"
#include "lookup.h"
#include "lower/hidden.h"
#include "name.h"
#include "operations.h"
#include "symlink.h"

/* The errors that say nothing about the object. */
static bool is_transient(int err)
{
	return err == -EAGAIN || err == -EINTR || err == -ENOMEM || err == -ENFILE;
}

static int find_directory_keys(struct inode *dir, const struct qstr *name, struct dentry *lower,
			       struct zia_inode_keys *keys)
{
	const char *fault = "a missing or unusable keyfile";
	int err;

	err = zia_keyfile_read(dir->i_sb, lower, zia_inode_set(dir), keys);
	if (!err) {
		fault = "an unexpected KEK set";
		err = zia_grant_check(dir, name, keys->key.set);
	}
	if (!err || is_transient(err))
		return err;
	zia_log(d_inode(lower), "it has %s (%pe); run 'zia fsck'", fault, ERR_PTR(err));
	*keys = (struct zia_inode_keys){ .key = zia_inode(dir)->key, .damaged = true };
	return 0;
}

/* -ENODATA: the object has no envelope, and so suits any set. */
static int read_head(struct super_block *sb, struct dentry *lower, struct zia_envelope *head)
{
	ssize_t len;

	if (d_is_symlink(lower))
		return zia_symlink_head(sb, lower, head);
	if (!d_is_reg(lower) || !i_size_read(d_inode(lower)))
		return -ENODATA;
	len = zia_tree_read_start(sb, lower, head, sizeof(*head));
	return len == sizeof(*head) ? 0 : len < 0 ? len : -EBADMSG;
}

/* Only during a rekey can the object's set be in doubt. Whoever opens it checks the envelope. */
static int find_object_keys(struct inode *dir, struct dentry *lower, struct zia_inode_keys *keys)
{
	const struct zia_inode *zi = zia_inode(dir);
	struct zia_envelope head;
	int err;

	*keys = (struct zia_inode_keys){ .key = zi->key };
	if (likely(!zi->next.set))
		return 0;
	err = read_head(dir->i_sb, lower, &head);
	if (err == -ENODATA || (!err && zia_keyref_is_of(&head.ref, zi->next.set)))
		keys->key = zi->next;
	return is_transient(err) ? err : 0;
}

/* @lower is positive, and @dir is locked and ready. */
struct inode *zia_lookup_inode(struct inode *dir, const struct qstr *name, struct dentry *lower)
{
	struct zia_inode_keys keys;
	struct inode *inode;
	int err;

	if (d_is_dir(lower))
		err = find_directory_keys(dir, name, lower, &keys);
	else
		err = find_object_keys(dir, lower, &keys);
	if (err)
		return ERR_PTR(err);
	inode = zia_inode_get(dir->i_sb, lower, &keys);

	/* It was cached, and someone has since moved or linked it here from below. */
	if (!IS_ERR(inode) && zia_inode_set(inode) != keys.key.set &&
	    !zia_dir_accepts(dir, zia_inode_set(inode))) {
		iput(inode);
		return ERR_PTR(zia_eio(d_inode(lower), "it was moved here from another set"));
	}
	return inode;
}

static struct inode *lookup_entry(struct inode *dir, struct dentry *dentry)
{
	struct zia_name name __uninitialized;
	struct dentry *lower;
	int err;

	err = zia_access_check(dir) ?: zia_dir_ready(dir);
	if (err)
		return ERR_PTR(err);
	lower = zia_name_resolve(&name, dir, &dentry->d_name);
	if (IS_ERR(lower))
		return ERR_CAST(lower);
	zia_dentry_set_lower(dentry, lower);
	/* The lower directory is not locked, so this pairs with the setting of its inode. */
	if (d_flags_negative(smp_load_acquire(&lower->d_flags)))
		return NULL;
	return zia_lookup_inode(dir, &dentry->d_name, lower);
}

static struct dentry *finish_lookup(struct inode *dir, struct dentry *dentry, struct inode *inode)
{
	struct dentry *alias;

	trace_zia_lookup(dir->i_ino, IS_ERR_OR_NULL(inode) ? 0 : inode->i_ino,
			 PTR_ERR_OR_ZERO(inode));
	if (IS_ERR(inode))
		return ERR_CAST(inode);
	alias = d_splice_alias(inode, dentry);

	/* So that a repair is noticed. */
	if (!IS_ERR(alias) && inode && test_bit(ZIA_DAMAGED, &zia_inode(inode)->flags))
		d_mark_dontcache(inode);
	return alias;
}

struct dentry *zia_lookup(struct inode *dir, struct dentry *dentry, unsigned int flags)
{
	struct dentry *alias = finish_lookup(dir, dentry, lookup_entry(dir, dentry));

	return IS_ERR(alias) ? ERR_PTR(zia_restart_if_away(PTR_ERR(alias))) : alias;
}

static struct inode *lookup_below(struct inode *dir, struct dentry *dentry, const char *lower_name)
{
	struct dentry *lower = zia_hidden_lookup(dir->i_sb, zia_inode(dir)->lower, lower_name);

	if (IS_ERR(lower))
		return ERR_CAST(lower);
	zia_dentry_set_lower(dentry, lower);
	return zia_lookup_inode(dir, &dentry->d_name, lower);
}

/* For a listing, which has both forms of the name. It saves the next lookup all its work. */
struct dentry *zia_lookup_listed(struct dentry *parent, struct qstr name, const char *lower_name)
{
	struct inode *dir = d_inode(parent);
	struct dentry *dentry, *alias;

	name.hash = full_name_hash(parent, name.name, name.len);
	dentry = d_alloc_parallel(parent, &name);
	if (IS_ERR(dentry) || !d_in_lookup(dentry))
		return dentry;
	alias = finish_lookup(dir, dentry, lookup_below(dir, dentry, lower_name));
	d_lookup_done(dentry);
	if (!alias)
		return dentry;
	dput(dentry);
	return alias;
}
