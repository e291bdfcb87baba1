// SPDX-License-Identifier: GPL-2.0-only
/* Attributes and ACLs. They are not secret, and are the lower inode's own. */

#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <linux/sched/signal.h>

#include "access.h"
#include "base/inode.h"
#include "contents/file.h"
#include "contents/redo.h"
#include "core/update.h"
#include "lower/lower.h"
#include "lower/tree.h"
#include "operations.h"
#include "symlink.h"

#define SHOWN_ATTRIBUTES	(STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND | STATX_ATTR_NODUMP)

/* Never waits for a token: tools stat a mount point in order to unmount it. */
int zia_getattr(struct mnt_idmap *idmap, const struct path *path, struct kstat *stat, u32 mask,
		unsigned int flags)
{
	struct inode *inode = d_inode(path->dentry);
	const struct path lower = zia_lower_path(inode);
	int err;

	err = vfs_getattr_nosec(&lower, stat, mask & (STATX_BASIC_STATS | STATX_BTIME), flags);
	if (err)
		return err;
	stat->dev = inode->i_sb->s_dev;
	stat->result_mask &= STATX_BASIC_STATS | STATX_BTIME;
	stat->attributes = (stat->attributes & SHOWN_ATTRIBUTES) | STATX_ATTR_ENCRYPTED;
	stat->attributes_mask = (stat->attributes_mask & SHOWN_ATTRIBUTES) | STATX_ATTR_ENCRYPTED;
	if (S_ISREG(inode->i_mode))
		zia_contents_getattr(inode, stat);
	else if (S_ISLNK(inode->i_mode))
		stat->size = zia_symlink_size(stat->size);
	else if (IS_DEADDIR(inode))
		stat->nlink = 0;
	return 0;
}

static int change_lower(struct inode *inode, struct iattr attr)
{
	struct vfsmount *lower = zia_mount(inode->i_sb)->lower;
	int err;

	/* The lower file system works out the same mode, and must not be given both. */
	if (attr.ia_valid & (ATTR_KILL_SUID | ATTR_KILL_SGID))
		attr.ia_valid &= ~ATTR_MODE;
	/* A truncation has set the times already. */
	if (attr.ia_valid & ATTR_SIZE && !(attr.ia_valid & ATTR_MTIME_SET))
		attr.ia_valid &= ~(ATTR_MTIME | ATTR_CTIME);
	attr.ia_valid &= ~(ATTR_SIZE | ATTR_FILE | ATTR_OPEN);
	if (!attr.ia_valid)
		return 0;
	err = mnt_get_write_access(lower);
	if (err)
		return err;
	if (S_ISREG(inode->i_mode))
		zia_contents_lock_times(inode);
	err = zia_tree_setattr(zia_inode(inode)->lower, attr);
	if (S_ISREG(inode->i_mode))
		zia_contents_unlock_times(inode);
	mnt_put_write_access(lower);
	zia_inode_refresh(inode);
	return err;
}

/* A write that takes away a file's privileges has passed the gate, and cannot restart. */
static bool is_part_of_write(const struct iattr *attr)
{
	return (attr->ia_valid & (ATTR_FORCE | ATTR_SIZE)) == ATTR_FORCE;
}

static int try_setattr(struct mnt_idmap *idmap, struct dentry *dentry, struct iattr *attr)
{
	const struct cred *cred = attr->ia_valid & ATTR_FILE ? attr->ia_file->f_cred :
							       current_cred();
	struct inode *inode = d_inode(dentry);
	struct iattr checked = *attr;
	int err;

	err = is_part_of_write(attr) ? 0 : zia_access_wait_locked(inode, cred);
	if (err)
		return err;
	/* Capabilities are removed below, where the caller's credentials do not hinder it. */
	checked.ia_valid &= ~ATTR_KILL_PRIV;
	err = setattr_prepare(idmap, dentry, &checked);
	/* A redo file has its file's owner, privileges and times. */
	if (!err && !(attr->ia_valid & ATTR_SIZE))
		err = zia_redo_complete(inode);
	if (!err && attr->ia_valid & ATTR_SIZE)
		err = zia_contents_truncate(inode, attr);
	return err ?: change_lower(inode, *attr);
}

int zia_setattr(struct mnt_idmap *idmap, struct dentry *dentry, struct iattr *attr)
{
	int err;

	do {
		err = try_setattr(idmap, dentry, attr);
	} while (err == -EAGAIN && !is_part_of_write(attr) && !fatal_signal_pending(current));
	return err;
}

int zia_update_time(struct inode *inode, enum fs_update_time type, unsigned int flags)
{
	const struct path lower = zia_lower_path(inode);

	if (flags & IOCB_NOWAIT)
		return -EAGAIN;
	if (type == FS_UPD_CMTIME) {
		CLASS(zia_mounter, saved)(inode->i_sb);
		return change_lower(inode, (struct iattr){ .ia_valid = ATTR_MTIME | ATTR_CTIME });
	}
	touch_atime(&lower);
	zia_inode_refresh(inode);
	return 0;
}

struct posix_acl *zia_get_acl(struct mnt_idmap *idmap, struct dentry *dentry, int type)
{
	struct posix_acl *acl = vfs_get_acl(&nop_mnt_idmap, zia_inode(d_inode(dentry))->lower,
					    posix_acl_xattr_name(type));

	return acl == ERR_PTR(-ENODATA) ? NULL : acl;
}

int zia_set_acl(struct mnt_idmap *idmap, struct dentry *dentry, struct posix_acl *acl, int type)
{
	struct inode *inode = d_inode(dentry);
	const struct path lower = zia_lower_path(inode);
	const char *name = posix_acl_xattr_name(type);
	int err;

	err = zia_access_wait_locked(inode, current_cred()) ?: mnt_want_write(lower.mnt);
	if (err)
		return err;
	if (acl)
		err = vfs_set_acl(&nop_mnt_idmap, lower.dentry, name, acl);
	else
		err = vfs_remove_acl(&nop_mnt_idmap, lower.dentry, name);
	mnt_drop_write(lower.mnt);
	zia_inode_refresh(inode);
	return err;
}
