// SPDX-License-Identifier: GPL-2.0-only
/* Calls on the lower tree, with the locking that the VFS leaves to their caller. */

#include <linux/file.h>
#include <linux/filelock.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/namei.h>
#include <linux/xattr.h>

#include "base/compat.h"
#include "base/log.h"
#include "base/mount.h"
#include "tree.h"

/*
 * Protection against a freeze is taken for one step at a time. A whole operation
 * cannot hold it, since each write to a lower file takes it again.
 */
void zia_tree_lock(struct dentry *lower)
{
	sb_start_write(lower->d_sb);
	inode_lock_nested(d_inode(lower), d_is_dir(lower) ? I_MUTEX_PARENT : I_MUTEX_NORMAL);
}

void zia_tree_unlock(struct dentry *lower)
{
	inode_unlock(d_inode(lower));
	sb_end_write(lower->d_sb);
}

/* Locks @dir, unless someone has moved or removed @child behind our back. */
int zia_tree_lock_parent(struct dentry *dir, struct dentry *child)
{
	zia_tree_lock(dir);
	if (child->d_parent == dir && !d_unhashed(child))
		return 0;
	zia_tree_unlock(dir);
	return -ESTALE;
}

int zia_tree_mkdir(struct dentry *dir, struct dentry *child, umode_t mode)
{
	int err = zia_tree_lock_parent(dir, child);
	struct dentry *made;

	if (err)
		return err;
	made = vfs_mkdir(&nop_mnt_idmap, d_inode(dir), dget(child), mode, NULL);
	err = PTR_ERR_OR_ZERO(made);
	end_creating(made);
	sb_end_write(dir->d_sb);
	return err;
}

struct dentry *zia_tree_symlink(struct dentry *dir, const char *name, const char *target)
{
	struct dentry *link;
	int err;

	zia_tree_lock(dir);
	link = lookup_one(&nop_mnt_idmap, &QSTR(name), dir);
	if (!IS_ERR(link)) {
		err = vfs_symlink(&nop_mnt_idmap, d_inode(dir), link, target, NULL);
		if (err) {
			dput(link);
			link = ERR_PTR(err);
		}
	}
	zia_tree_unlock(dir);
	return link;
}

/* Gives @old a further @name. */
struct dentry *zia_tree_link(struct dentry *dir, const char *name, struct dentry *old)
{
	struct dentry *link;
	int err;

	zia_tree_lock(dir);
	link = lookup_one(&nop_mnt_idmap, &QSTR(name), dir);
	if (!IS_ERR(link)) {
		err = vfs_link(old, &nop_mnt_idmap, d_inode(dir), link, NULL);
		if (err) {
			dput(link);
			link = ERR_PTR(err);
		}
	}
	zia_tree_unlock(dir);
	return link;
}

static int lock_and_rename(struct dentry *old_dir, struct dentry *old, struct dentry *new_dir,
			   struct dentry *new, unsigned int flags)
{
	struct renamedata rename = {
		.mnt_idmap = &nop_mnt_idmap,
		.old_parent = old_dir,
		.new_parent = new_dir,
		.flags = flags,
	};
	int err = start_renaming_two_dentries(&rename, old, new);

	/* Someone has moved one of the two behind our back. */
	if (err == -EINVAL || err == -ENOTEMPTY)
		return -ESTALE;
	if (err)
		return err;
	err = flags & RENAME_EXCHANGE && d_is_negative(new) ? -ESTALE : vfs_rename(&rename);
	end_renaming(&rename);
	return err;
}

int zia_tree_rename(struct dentry *old_dir, struct dentry *old, struct dentry *new_dir,
		    struct dentry *new, unsigned int flags)
{
	int err;

	sb_start_write(old->d_sb);
	err = lock_and_rename(old_dir, old, new_dir, new, flags);
	sb_end_write(old->d_sb);
	return err;
}

/* It is made as the caller, and opened as @opener, which is all that Landlock looks at. */
struct file *zia_tree_tmpfile(const struct path *dir, umode_t mode, int flags,
			      const struct cred *opener)
{
	struct file *file;

	sb_start_write(dir->dentry->d_sb);
	file = kernel_tmpfile_open(&nop_mnt_idmap, dir, mode, flags | O_RDWR | O_LARGEFILE, opener);
	sb_end_write(dir->dentry->d_sb);
	return file;
}

/* Gives @old another @name in the same directory. */
int zia_tree_move(struct dentry *dir, struct dentry *old, const char *name, unsigned int flags)
{
	struct dentry *new = lookup_one_unlocked(&nop_mnt_idmap, &QSTR(name), dir);
	int err;

	if (IS_ERR(new))
		return PTR_ERR(new);
	err = zia_tree_rename(dir, old, dir, new, flags);
	dput(new);
	return err;
}

struct file *zia_tree_open(struct super_block *sb, struct dentry *lower, int flags)
{
	const struct zia_mount *mount = zia_mount(sb);
	const struct path path = { .mnt = mount->lower, .dentry = lower };

	CLASS(zia_mounter, saved)(sb);
	return kernel_file_open(&path, flags | O_LARGEFILE | O_NOATIME, mount->cred);
}

/* For reading. Whoever writes to the lower tree may have put a FIFO or a device there. */
struct file *zia_tree_open_regular(struct super_block *sb, struct dentry *lower)
{
	if (!d_is_reg(lower))
		return ERR_PTR(zia_eio(d_inode(lower), "it should be a regular file"));
	return zia_tree_open(sb, lower, O_RDONLY);
}

ssize_t zia_tree_read_start(struct super_block *sb, struct dentry *lower, void *data, size_t len)
{
	struct file *file = zia_tree_open_regular(sb, lower);
	loff_t pos = 0;
	ssize_t done;

	if (IS_ERR(file))
		return PTR_ERR(file);
	CLASS(zia_mounter, saved)(sb);
	done = kernel_read(file, data, len, &pos);
	__fput_sync(file);
	return done;
}

int zia_tree_sync(struct super_block *sb, struct dentry *lower)
{
	struct file *file = zia_tree_open(sb, lower, O_RDONLY);
	int err;

	if (IS_ERR(file))
		return PTR_ERR(file);
	err = vfs_fsync(file, 0);
	__fput_sync(file);
	return err;
}

/* Takes a shared flock(2), until the file is closed. Without @wait, it may give -EAGAIN. */
struct file *zia_tree_flock(struct super_block *sb, struct dentry *lower, bool wait)
{
	struct file *file = zia_tree_open(sb, lower, O_RDONLY);
	struct file_lock lock;
	int err;

	if (IS_ERR(file))
		return file;
	locks_init_lock(&lock);
	lock.c.flc_file = file;
	lock.c.flc_owner = file;
	lock.c.flc_pid = current->tgid;
	lock.c.flc_flags = FL_FLOCK | (wait ? FL_SLEEP : 0);
	lock.c.flc_type = F_RDLCK;
	lock.fl_end = OFFSET_MAX;
	err = locks_lock_file_wait(file, &lock);
	if (!err)
		return file;
	__fput_sync(file);
	return ERR_PTR(err);
}

int zia_tree_setattr(struct dentry *lower, struct iattr attr)
{
	int err;

	zia_tree_lock(lower);
	err = notify_change(&nop_mnt_idmap, lower, &attr, NULL);
	zia_tree_unlock(lower);
	return err;
}

/* A NULL @value removes it. */
int zia_tree_setxattr(struct dentry *lower, const char *name, const void *value, size_t size,
		      int flags)
{
	int err;

	zia_tree_lock(lower);
	if (value)
		err = __vfs_setxattr_locked(&nop_mnt_idmap, lower, name, value, size, flags, NULL);
	else
		err = __vfs_removexattr_locked(&nop_mnt_idmap, lower, name, NULL);
	zia_tree_unlock(lower);
	return err;
}

struct iattr zia_tree_times(const struct dentry *lower)
{
	return (struct iattr){
		.ia_valid = ATTR_ATIME | ATTR_ATIME_SET | ATTR_MTIME | ATTR_MTIME_SET,
		.ia_atime = inode_get_atime(d_inode(lower)),
		.ia_mtime = inode_get_mtime(d_inode(lower)),
	};
}

/* Gives @to the owner, group and times of @from. */
int zia_tree_copy_owner(struct dentry *to, const struct dentry *from)
{
	struct iattr attr = zia_tree_times(from);

	attr.ia_valid |= ATTR_UID | ATTR_GID;
	attr.ia_vfsuid = VFSUIDT_INIT(d_inode(from)->i_uid);
	attr.ia_vfsgid = VFSGIDT_INIT(d_inode(from)->i_gid);
	return zia_tree_setattr(to, attr);
}

int zia_tree_sync_all(struct super_block *sb)
{
	struct super_block *lower = zia_mount(sb)->lower->mnt_sb;

	guard(rwsem_read)(&lower->s_umount);
	return sync_filesystem(lower);
}

/* Whether a change of names or attributes is durable only once all earlier ones are. */
bool zia_tree_commits_in_order(const struct super_block *sb)
{
	unsigned long magic = zia_mount(sb)->lower->mnt_sb->s_magic;

	return magic == EXT4_SUPER_MAGIC || magic == XFS_SUPER_MAGIC || magic == TMPFS_MAGIC;
}
