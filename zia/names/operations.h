/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_OPERATIONS_H
#define _ZIA_OPERATIONS_H

/* The entry points that the VFS calls, by the file that holds each. */

#include <linux/fs.h>

#include "base/compat.h"

/* access.c */
int zia_permission(struct mnt_idmap *idmap, struct inode *inode, int mask);

/* attr.c */
int zia_getattr(struct mnt_idmap *idmap, const struct path *path, struct kstat *stat, u32 mask,
		unsigned int flags);
int zia_setattr(struct mnt_idmap *idmap, struct dentry *dentry, struct iattr *attr);
int zia_update_time(struct inode *inode, enum fs_update_time type, unsigned int flags);
struct posix_acl *zia_get_acl(struct mnt_idmap *idmap, struct dentry *dentry, int type);
int zia_set_acl(struct mnt_idmap *idmap, struct dentry *dentry, struct posix_acl *acl, int type);

/* create.c */
int zia_create(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry, umode_t mode);
struct dentry *zia_mkdir(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry,
			 umode_t mode);
int zia_mknod(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry, umode_t mode,
	      dev_t dev);
int zia_symlink(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry,
		const char *target);
int zia_link(struct dentry *old, struct inode *dir, struct dentry *dentry);
int zia_tmpfile(struct mnt_idmap *idmap, struct inode *dir, struct file *file, umode_t mode);

/* flags.c */
int zia_fileattr_get(struct dentry *dentry, struct file_kattr *attr);
int zia_fileattr_set(struct mnt_idmap *idmap, struct dentry *dentry, struct file_kattr *attr);

/* lookup.c */
struct dentry *zia_lookup(struct inode *dir, struct dentry *dentry, unsigned int flags);

/* readdir.c */
int zia_iterate(struct file *file, struct dir_context *context);
loff_t zia_dir_llseek(struct file *file, loff_t offset, int whence);
int zia_dir_fsync(struct file *file, loff_t start, loff_t end, int datasync);
int zia_dir_release(struct inode *dir, struct file *file);

/* remove.c */
int zia_unlink(struct inode *dir, struct dentry *dentry);
int zia_rmdir(struct inode *dir, struct dentry *dentry);

/* rename.c */
int zia_rename(struct mnt_idmap *idmap, struct inode *old_dir, struct dentry *old,
	       struct inode *new_dir, struct dentry *new, unsigned int flags);

/* symlink.c */
const char *zia_get_link(struct dentry *dentry, struct inode *inode, struct delayed_call *done);

/* xattr.c */
ssize_t zia_listxattr(struct dentry *dentry, char *list, size_t size);
extern const struct xattr_handler *const zia_xattr_handlers[];

#endif /* _ZIA_OPERATIONS_H */
