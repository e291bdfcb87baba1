// SPDX-License-Identifier: GPL-2.0-only
/* Moves an object that is not a directory to its parent's next key. It can be repeated. */

#include <linux/slab.h>

#include "convert.h"
#include "hidden.h"
#include "redo.h"
#include "symlink.h"
#include "xattr.h"

/* The rekey was begun by someone entitled to, but another link may lie outside its reach. */
static int may_convert(struct inode *inode)
{
	struct inode *lower = zia_lower_inode(inode);

	if (IS_IMMUTABLE(lower) || IS_APPEND(lower))
		return -EPERM;
	if (lower->i_nlink <= 1 || inode_owner_or_capable(&nop_mnt_idmap, lower))
		return 0;
	return inode_permission(&nop_mnt_idmap, lower, MAY_WRITE) ? -EPERM : 0;
}

/* For anything but a directory or a symlink. Its directory need not be locked. */
int zia_convert_file(struct inode *inode, struct zia_set *old, const struct zia_key *key)
{
	int err;

	inode_lock(inode);
	if (zia_inode_set(inode) != old) {
		err = zia_xattrs_convert(inode, old, key);
		if (!err && S_ISREG(inode->i_mode))
			err = zia_redo_settle(inode);
	} else {
		err = may_convert(inode) ?: zia_xattrs_convert(inode, old, key);
		if (!err && S_ISREG(inode->i_mode))
			err = zia_redo_convert(inode, key);
		else if (!err)
			zia_inode_set_keys(inode, key, NULL);
	}
	inode_unlock(inode);
	return err;
}

static int replace_symlink(struct inode *dir, struct dentry *lower, const char *target)
{
	struct dentry *parent = zia_inode(dir)->lower;
	struct iattr times = zia_tree_times(parent);
	struct dentry *link;
	int err;

	CLASS(zia_mounter, saved)(dir->i_sb);
	zia_hidden_remove(dir->i_sb, parent, ZIA_TEMPORARY);
	link = zia_tree_symlink(parent, ZIA_TEMPORARY, target);
	if (IS_ERR(link))
		return PTR_ERR(link);
	err = zia_tree_imitate(link, lower) ?: zia_xattrs_copy(lower, link) ?:
	      zia_tree_rename(parent, link, parent, lower, 0);
	dput(link);
	if (err)
		zia_hidden_remove(dir->i_sb, parent, ZIA_TEMPORARY);
	return err ?: zia_tree_setattr(parent, times);
}

static int convert_symlink(struct inode *dir, struct inode *inode, struct dentry *lower)
{
	const struct zia_inode *zi = zia_inode(dir);
	char *target, *sealed;
	int err;

	err = zia_xattrs_convert(inode, zi->key.set, &zi->next);
	if (err || zia_inode_set(inode) != zi->key.set)
		return err;
	target = zia_symlink_open(inode);
	if (IS_ERR(target))
		return PTR_ERR(target);
	sealed = zia_symlink_seal(&zi->next, target);
	kfree_sensitive(target);
	if (IS_ERR(sealed))
		return PTR_ERR(sealed);
	err = replace_symlink(dir, lower, sealed);
	kfree(sealed);
	return err;
}

/* @dir is locked. A symlink is replaced, which leaves @lower unhashed. */
int zia_convert(struct inode *dir, struct inode *inode, struct dentry *lower)
{
	int err;

	if (!S_ISLNK(inode->i_mode))
		return zia_convert_file(inode, zia_inode_set(dir), &zia_inode(dir)->next);
	inode_lock(inode);
	err = convert_symlink(dir, inode, lower);
	inode_unlock(inode);
	return err;
}
