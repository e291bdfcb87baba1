// SPDX-License-Identifier: GPL-2.0-only
/* New names. The lower objects are made with the caller's own credentials. */

#include <linux/file.h>
#include <linux/slab.h>

#include "access.h"
#include "base/compat.h"
#include "base/log.h"
#include "core/dentry.h"
#include "core/keyfile.h"
#include "entry.h"
#include "iget.h"
#include "lower/hidden.h"
#include "operations.h"
#include "symlink.h"

/**
 * struct create_args - an object to be made
 * @mode: its type and permissions; zero for another link to @old
 * @dev: a device's number
 * @target: a symlink's lower target
 * @old: the inode to link to
 * @keys: those of the new inode
 */
struct create_args {
	umode_t mode;
	dev_t dev;
	const char *target;
	struct dentry *old;
	struct zia_inode_keys keys;
};

static int make_lower(struct dentry *parent, struct dentry *lower, const struct create_args *args)
{
	struct mnt_idmap *idmap = &nop_mnt_idmap;
	struct inode *dir = d_inode(parent);
	int err;

	if (S_ISDIR(args->mode))
		return zia_tree_mkdir(parent, lower, args->mode);
	err = zia_tree_lock_parent(parent, lower);
	if (err)
		return err;
	if (args->old)
		err = vfs_link(zia_lower_dentry(args->old), idmap, dir, lower, NULL);
	else if (S_ISREG(args->mode))
		err = vfs_create(idmap, lower, args->mode, NULL);
	else if (S_ISLNK(args->mode))
		err = vfs_symlink(idmap, dir, lower, args->target, NULL);
	else
		err = vfs_mknod(idmap, dir, lower, args->mode, args->dev, NULL);
	zia_tree_unlock(parent);
	return err;
}

/* Gives a new lower directory its keyfile, or else removes it. */
static int add_keyfile(struct inode *dir, struct dentry *lower, const struct zia_key *key)
{
	struct dentry *parent = zia_inode(dir)->lower;
	int err = zia_keyfile_write(dir->i_sb, lower, key, NULL);

	/* The lower file system syncs the parent, which does not cover the keyfile. */
	if (!err && IS_DIRSYNC(dir))
		return zia_tree_sync(dir->i_sb, lower);
	if (err && !zia_tree_lock_parent(parent, lower)) {
		vfs_rmdir(&nop_mnt_idmap, d_inode(parent), lower, NULL);
		zia_tree_unlock(parent);
	}
	return err;
}

static int make_entry(struct inode *dir, struct dentry *dentry, const struct create_args *args)
{
	struct dentry *lower;
	int err;

	err = zia_entry_claim(dir, dentry);
	if (err)
		return err;
	lower = zia_lower_dentry(dentry);
	err = (args->old ? zia_dentry_sync(dentry) : 0) ?:
	      make_lower(zia_inode(dir)->lower, lower, args);
	/* Some network file systems leave the dentry negative. They are not supported. */
	if (!err && d_is_negative(lower))
		err = zia_eio(zia_lower_inode(dir),
			      "its file system does not show what it has just made");
	if (!err && S_ISDIR(args->mode))
		err = add_keyfile(dir, lower, &args->keys.key);
	if (err)
		zia_entry_abandon(dir, dentry);
	return err;
}

/* The inode comes first, so that a want of memory cannot fail a call that has made its object. */
static int make_object(struct inode *dir, struct dentry *dentry, const struct create_args *args)
{
	struct inode *inode = new_inode(dir->i_sb);
	int err = inode ? make_entry(dir, dentry, args) : -ENOMEM;

	if (err) {
		iput(inode);
		return err;
	}
	inode = zia_inode_get_with(inode, zia_lower_dentry(dentry), &args->keys);
	if (IS_ERR(inode))
		return PTR_ERR(inode);
	d_instantiate(dentry, inode);
	return 0;
}

int zia_mknod(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry, umode_t mode,
	      dev_t dev)
{
	const struct create_args args = {
		.mode = mode, .dev = dev, .keys.key = *zia_newest_key(dir)
	};

	return zia_change_begin(dir) ?:
	       zia_change_end(dir, dentry, make_object(dir, dentry, &args));
}

int zia_create(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry, umode_t mode)
{
	return zia_mknod(idmap, dir, dentry, mode | S_IFREG, 0);
}

struct dentry *zia_mkdir(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry,
			 umode_t mode)
{
	struct create_args args = {
		.mode = mode | S_IFDIR, .keys.key.set = zia_newest_key(dir)->set
	};
	struct zia_key *key = &args.keys.key;
	int err;

	err = zia_change_begin(dir);
	if (err)
		return ERR_PTR(err);
	err = ncr_dirkey_create(key->set->ncr, &key->dirkey) ?: make_object(dir, dentry, &args);
	return ERR_PTR(zia_change_end(dir, dentry, err));
}

int zia_symlink(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry,
		const char *target)
{
	struct create_args args = { .mode = S_IFLNK, .keys.key = *zia_newest_key(dir) };
	int err;

	err = zia_change_begin(dir);
	if (err)
		return err;
	args.target = zia_symlink_seal(&args.keys.key, target);
	err = PTR_ERR_OR_ZERO(args.target);
	if (!err) {
		err = make_object(dir, dentry, &args);
		kfree(args.target);
	}
	return zia_change_end(dir, dentry, err);
}

int zia_link(struct dentry *old, struct inode *dir, struct dentry *dentry)
{
	const struct create_args args = { .old = old, .keys.key = zia_inode(d_inode(old))->key };
	struct dentry *parent = dget_parent(old);
	bool same = zia_same_sets(d_inode(parent), dir);

	dput(parent);
	if (!same || !zia_dir_accepts(dir, args.keys.key.set))
		return -EXDEV;
	return zia_change_begin(dir) ?:
	       zia_change_end(dir, dentry, make_object(dir, dentry, &args));
}

static int make_unnamed(struct inode *dir, struct file *file, umode_t mode)
{
	const struct zia_inode_keys keys = { .key = *zia_newest_key(dir) };
	const struct path parent = zia_lower_path(dir);
	struct dentry *dentry = file->f_path.dentry;
	struct file *lower;
	struct inode *inode;

	lower = zia_tree_tmpfile(&parent, mode, file->f_flags & O_EXCL, zia_mount(dir->i_sb)->cred);
	if (IS_ERR(lower))
		return PTR_ERR(lower);
	zia_dentry_set_lower(dentry, dget(lower->f_path.dentry));
	__fput_sync(lower);
	inode = zia_inode_get(dir->i_sb, zia_lower_dentry(dentry), &keys);
	if (IS_ERR(inode))
		return PTR_ERR(inode);
	d_mark_tmpfile(file, inode);
	d_instantiate(dentry, inode);
	return 0;
}

int zia_tmpfile(struct mnt_idmap *idmap, struct inode *dir, struct file *file, umode_t mode)
{
	int err;

	/* The path may have been just the mount point, where the walk does not wait. */
	err = zia_access_wait(dir);
	if (err)
		return err;
	inode_lock_shared(dir);
	err = zia_change_begin(dir) ?:
	      zia_change_end(dir, file->f_path.dentry, make_unnamed(dir, file, mode));
	inode_unlock_shared(dir);
	return finish_open_simple(file, err);
}
