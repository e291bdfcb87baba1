/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_TREE_H
#define _ZIA_TREE_H

#include <linux/fs.h>

/* These run with the current credentials. Callers have write access to the lower mount. */
void zia_tree_lock(struct dentry *lower);
void zia_tree_unlock(struct dentry *lower);
int zia_tree_lock_parent(struct dentry *dir, struct dentry *child);
int zia_tree_mkdir(struct dentry *dir, struct dentry *child, umode_t mode);
struct dentry *zia_tree_symlink(struct dentry *dir, const char *name, const char *target);
struct dentry *zia_tree_link(struct dentry *dir, const char *name, struct dentry *old);
int zia_tree_rename(struct dentry *old_dir, struct dentry *old, struct dentry *new_dir,
		    struct dentry *new, unsigned int flags);
struct file *zia_tree_tmpfile(const struct path *dir, umode_t mode, int flags,
			      const struct cred *opener);
int zia_tree_move(struct dentry *dir, struct dentry *old, const char *name, unsigned int flags);
int zia_tree_setattr(struct dentry *lower, struct iattr attr);
int zia_tree_setxattr(struct dentry *lower, const char *name, const void *value, size_t size,
		      int flags);
int zia_tree_copy_owner(struct dentry *to, const struct dentry *from);
struct iattr zia_tree_times(const struct dentry *lower);

/* These run with the mounter's. */
struct file *zia_tree_open(struct super_block *sb, struct dentry *lower, int flags);
struct file *zia_tree_open_regular(struct super_block *sb, struct dentry *lower);
ssize_t zia_tree_read_start(struct super_block *sb, struct dentry *lower, void *data, size_t len);
int zia_tree_sync(struct super_block *sb, struct dentry *lower);
struct file *zia_tree_flock(struct super_block *sb, struct dentry *lower, bool wait);
int zia_tree_sync_all(struct super_block *sb);
bool zia_tree_commits_in_order(const struct super_block *sb);

#endif /* _ZIA_TREE_H */
