// SPDX-License-Identifier: GPL-2.0-only
/* zia init makes the same checks, in userspace/zia/tool/backing.c. */

#include <linux/buffer_head.h>
#include <linux/file.h>
#include <linux/fs_context.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/namei.h>
#include <linux/statfs.h>
#include <linux/zia.h>

#include "backing.h"
#include "base/compat.h"
#include "names/name.h"
#include "options.h"

/* In ext4's superblock on the disk. The flag is set while a journal is in use. */
#define EXT4_INCOMPAT_AT	(1024 + 0x60)
#define EXT4_INCOMPAT_RECOVER	0x4
#define EXT4_COMPAT_AT		(1024 + 0x5c)
#define EXT4_COMPAT_JOURNAL	0x4

static struct dentry *lookup_in_lower(const struct path *dir, const char *name)
{
	return lookup_one_positive_unlocked(&nop_mnt_idmap, &QSTR(name), dir->dentry);
}

/* Few file systems say so, but every volume has a store to try it on. */
static bool folds_case(const struct path *lower)
{
	struct dentry *small, *capital;
	bool folds = IS_CASEFOLDED(d_inode(lower->dentry));

	small = lookup_in_lower(lower, ".zia");
	if (IS_ERR(small))
		return folds;
	capital = lookup_in_lower(lower, ".ZIA");
	if (!IS_ERR(capital)) {
		folds |= d_inode(capital) == d_inode(small);
		dput(capital);
	}
	dput(small);
	return folds;
}

static bool has_ext4_flag(struct super_block *sb, unsigned int offset, u32 flag)
{
	struct buffer_head *block = sb_bread(sb, offset >> sb->s_blocksize_bits);
	bool has;

	if (!block)
		return false;
	has = le32_to_cpup((__le32 *)(block->b_data + (offset & (sb->s_blocksize - 1)))) & flag;
	brelse(block);
	return has;
}

/* Without one, a name can reach the disk before its key does, even if the file was synced. */
static bool lacks_journal(struct super_block *sb)
{
	if (sb->s_magic != EXT4_SUPER_MAGIC || !sb->s_bdev)
		return false;
	if (READ_ONCE(sb->s_writers.frozen))
		return !has_ext4_flag(sb, EXT4_COMPAT_AT, EXT4_COMPAT_JOURNAL);
	return !has_ext4_flag(sb, EXT4_INCOMPAT_AT, EXT4_INCOMPAT_RECOVER);
}

/* Only a trial tells with FUSE, which has the operation whatever its server can do. */
static bool lacks_tmpfile(const struct path *lower)
{
	struct file *file;

	if (!d_inode(lower->dentry)->i_op->tmpfile)
		return true;
	if (lower->dentry->d_sb->s_magic != FUSE_SUPER_MAGIC || mnt_get_write_access(lower->mnt))
		return false;
	file = zia_tree_tmpfile(lower, S_IFREG | 0600, 0, current_cred());
	if (!IS_ERR(file))
		__fput_sync(file);
	mnt_put_write_access(lower->mnt);
	return file == ERR_PTR(-EOPNOTSUPP);
}

static int check_for_writing(struct fs_context *fc, const struct path *lower)
{
	if (folds_case(lower))
		return zia_refuse(fc, -EOPNOTSUPP,
				  "the lower directory ignores the case of names; mount with -o ro, or move it with 'zia backup'");
	if (lacks_journal(lower->dentry->d_sb))
		return zia_refuse(fc, -EOPNOTSUPP,
				  "the lower file system has no journal; add one with 'tune2fs -j', or mount with -o ro");
	if (!d_inode(lower->dentry)->i_op->link || lacks_tmpfile(lower))
		return zia_refuse(fc, -EOPNOTSUPP,
				  "the lower file system has no hard links or no O_TMPFILE; mount with -o ro, or move it with 'zia backup'");
	return 0;
}

int zia_check_backing(struct fs_context *fc, const struct path *lower)
{
	bool read_only = fc->sb_flags & SB_RDONLY || __mnt_is_readonly(lower->mnt);
	struct kstatfs stats;
	int err = vfs_statfs(lower, &stats);

	if (err)
		return err;
	if (stats.f_namelen < ZIA_LOWER_NAME_MAX)
		return invalfc(fc, "the lower file system's names are too short");
	if (is_idmapped_mnt(lower->mnt))
		return invalfc(fc, "the lower directory is on an idmapped mount");
	if (lower->mnt->mnt_sb->s_magic == ZIA_SUPER_MAGIC ||
	    lower->mnt->mnt_sb->s_stack_depth >= FILESYSTEM_MAX_STACK_DEPTH)
		return invalfc(fc, "the lower directory is on a zia mount, or stacked too deep");
	if (read_only)
		return 0;
	if (!d_inode(lower->dentry)->i_op->symlink)
		return zia_refuse(fc, -EOPNOTSUPP,
				  "the lower file system has no symlinks; use ext4, XFS, Btrfs or tmpfs");
	return check_for_writing(fc, lower);
}
