// SPDX-License-Identifier: GPL-2.0-only
/* The flags of chattr(1). They are the lower inode's own. */

#include <linux/mount.h>

#include "access.h"
#include "base/inode.h"
#include "contents/file.h"
#include "core/update.h"
#include "operations.h"

/* Not those that change how the lower file system treats names or its page cache. */
#define PASSED_FLAGS	(FS_SECRM_FL | FS_UNRM_FL | FS_COMPR_FL | FS_SYNC_FL | FS_IMMUTABLE_FL | \
			 FS_APPEND_FL | FS_NODUMP_FL | FS_NOATIME_FL | FS_NOCOMP_FL | \
			 FS_NOTAIL_FL | FS_DIRSYNC_FL | FS_TOPDIR_FL | FS_NOCOW_FL)

static int get_lower_flags(struct inode *inode, u32 *flags)
{
	struct file_kattr lower = { .flags_valid = true };
	int err = vfs_fileattr_get(zia_inode(inode)->lower, &lower);

	*flags = lower.flags;
	return err;
}

int zia_fileattr_get(struct dentry *dentry, struct file_kattr *attr)
{
	u32 flags;
	int err = get_lower_flags(d_inode(dentry), &flags);

	fileattr_fill_flags(attr, flags & PASSED_FLAGS);
	return err;
}

static int set_lower_flags(struct inode *inode, u32 wanted)
{
	const struct path lower = zia_lower_path(inode);
	struct file_kattr attr;
	u32 flags;
	int err;

	err = get_lower_flags(inode, &flags) ?: mnt_want_write(lower.mnt);
	if (err)
		return err;
	fileattr_fill_flags(&attr, (flags & ~PASSED_FLAGS) | wanted);
	err = vfs_fileattr_set(&nop_mnt_idmap, lower.dentry, &attr);
	mnt_drop_write(lower.mnt);
	zia_inode_refresh(inode);
	return err;
}

/* The lower file is about to refuse writes, so it first gets all that it lacks. */
static int save_contents(struct inode *inode, u32 wanted)
{
	if (!S_ISREG(inode->i_mode) || !(wanted & (FS_IMMUTABLE_FL | FS_APPEND_FL)))
		return 0;
	return zia_contents_settle(inode);
}

int zia_fileattr_set(struct mnt_idmap *idmap, struct dentry *dentry, struct file_kattr *attr)
{
	struct inode *inode = d_inode(dentry);

	if (fileattr_has_fsx(attr) || attr->flags & ~PASSED_FLAGS)
		return -EOPNOTSUPP;
	return zia_restart_if_away(zia_access_wait_locked(inode, current_cred()) ?:
				   save_contents(inode, attr->flags) ?:
				   set_lower_flags(inode, attr->flags));
}
