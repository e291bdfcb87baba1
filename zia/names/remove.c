// SPDX-License-Identifier: GPL-2.0-only

#include "core/dentry.h"
#include "core/update.h"
#include "entry.h"
#include "grant.h"
#include "name.h"
#include "operations.h"
#include "removal.h"

static int remove_lower(struct inode *dir, struct dentry *lower)
{
	struct dentry *parent = zia_inode(dir)->lower;
	int err;

	err = zia_tree_lock_parent(parent, lower);
	if (err)
		return err;
	/* With a second reference the dentry is unhashed, and keeps its inode for open files. */
	dget(lower);
	if (d_is_dir(lower))
		err = vfs_rmdir(&nop_mnt_idmap, d_inode(parent), lower);
	else
		err = vfs_unlink(&nop_mnt_idmap, d_inode(parent), lower, NULL);
	zia_tree_unlock(parent);
	dput(lower);
	return err;
}

static int remove_directory(struct inode *dir, struct dentry *dentry)
{
	struct zia_removal removal;
	int err;

	err = zia_removal_begin(&removal, dir, dentry);
	if (err)
		return err;
	err = removal.set_aside ? 0 : remove_lower(dir, zia_lower_dentry(dentry));
	if (err) {
		zia_removal_undo(&removal, dir, dentry, NULL);
		return err;
	}
	zia_grant_revoke(dir, &dentry->d_name, zia_inode_set(d_inode(dentry)));
	zia_removal_end(d_inode(dentry));
	return 0;
}

static int remove_file(struct inode *dir, struct dentry *dentry)
{
	int err = remove_lower(dir, zia_lower_dentry(dentry));

	zia_inode_refresh(d_inode(dentry));
	return err;
}

static int remove_entry(struct inode *dir, struct dentry *dentry,
			int (*remove_object)(struct inode *dir, struct dentry *dentry))
{
	struct zia_hidden_name sidecar;
	int err;

	err = zia_change_begin(dir);
	if (err)
		return err;
	zia_sidecar_of(&sidecar, zia_lower_dentry(dentry));
	err = remove_object(dir, dentry);
	if (!err) {
		zia_sidecar_remove(dir, &sidecar);
		d_drop(dentry);
	}
	return zia_change_end(dir, dentry, err);
}

int zia_unlink(struct inode *dir, struct dentry *dentry)
{
	return remove_entry(dir, dentry, remove_file);
}

int zia_rmdir(struct inode *dir, struct dentry *dentry)
{
	return remove_entry(dir, dentry, remove_directory);
}
