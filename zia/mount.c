// SPDX-License-Identifier: GPL-2.0-only
/* Mounting and unmounting. Neither needs a token. */

#include <linux/backing-dev.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/namei.h>

#include "backing.h"
#include "base/compat.h"
#include "base/internals.h"
#include "cache/cache.h"
#include "cache/power.h"
#include "contents/redo.h"
#include "core/dentry.h"
#include "core/keyfile.h"
#include "core/residue.h"
#include "core/sets.h"
#include "ioctl.h"
#include "lower/hidden.h"
#include "lower/layout.h"
#include "names/iget.h"
#include "names/operations.h"
#include "options.h"
#include "share.h"
#include "super.h"

static int lock_store(struct super_block *sb, struct fs_context *fc)
{
	struct zia_mount *mount = zia_mount(sb);
	struct file *lock = zia_tree_flock(sb, mount->store, false);

	if (lock == ERR_PTR(-EAGAIN))
		return zia_refuse(fc, -EBUSY, "'zia fsck' is repairing it");
	if (IS_ERR(lock))
		return PTR_ERR(lock);
	mount->store_lock = lock;
	return 0;
}

static int attach_lower(struct super_block *sb, struct fs_context *fc, const struct path *path)
{
	struct vfsmount *lower = clone_private_mount(path);
	struct zia_mount *mount = zia_mount(sb);
	struct dentry *store;

	if (IS_ERR(lower))
		return PTR_ERR(lower);
	/* The upper mount alone decides when an access time changes. */
	lower->mnt_flags &= ~(MNT_NOATIME | MNT_NODIRATIME | MNT_RELATIME);
	mount->lower = lower;
	mount->lower_errors = errseq_sample(&lower->mnt_sb->s_wb_err);

	store = zia_hidden_lookup(sb, lower->mnt_root, ZIA_STORE);
	if (!IS_ERR(store))
		mount->store = store;
	else if (store != ERR_PTR(-ENOENT))
		return PTR_ERR(store);
	if (!mount->store || !d_can_lookup(store))
		return zia_refuse(fc, -EMEDIUMTYPE, "it is not a volume; run 'zia init'");
	return lock_store(sb, fc);
}

static int set_up_super(struct super_block *sb)
{
	struct vfsmount *lower = zia_mount(sb)->lower;

	sb->s_magic = ZIA_SUPER_MAGIC;
	sb->s_op = &zia_super_operations;
	set_default_d_op(sb, &zia_dentry_operations);
	sb->s_xattr = zia_xattr_handlers;
	sb->s_blocksize = PAGE_SIZE;
	sb->s_blocksize_bits = PAGE_SHIFT;
	sb->s_time_gran = lower->mnt_sb->s_time_gran;
	sb->s_time_min = lower->mnt_sb->s_time_min;
	sb->s_time_max = lower->mnt_sb->s_time_max;
	sb->s_stack_depth = lower->mnt_sb->s_stack_depth + 1;
	sb->s_flags |= SB_NOSEC | (lower->mnt_sb->s_flags & SB_POSIXACL);
	/* The lower file system applies the umask, or a default ACL in its place. */
	sb->s_iflags |= SB_I_NOUMASK;
	return super_setup_bdi(sb);
}

static int read_root_keys(struct super_block *sb, struct fs_context *fc,
			  struct zia_inode_keys *keys)
{
	int err = zia_keyfile_read(sb, zia_mount(sb)->lower->mnt_root, NULL, keys);

	if (err == -ENOENT || err == -EIO)
		return zia_refuse(fc, -EUCLEAN, "its keyfile or set is damaged; run 'zia fsck'");
	if (err == -EPROTONOSUPPORT)
		return zia_refuse(fc, err, "the volume's format is too new; upgrade the module");
	return err == -ENOKEY ? zia_refuse(fc, err, ZIA_NEEDS_KEY) : err;
}

/* An upgrade may come later, so the offsets of version 2 must fit whatever the root has. */
static loff_t largest_size(const struct zia_mount *mount, const struct zia_set *set)
{
	loff_t length = mount->lower->mnt_sb->s_maxbytes - PAGE_SIZE;

	return min(zia_contents_size(set, round_down(length, ZIA_UNIT_SIZE)),
		   MAX_LFS_FILESIZE - MAX_LFS_FILESIZE / 128);
}

static struct zia_mount *mount_new(struct dentry *root)
{
	struct zia_mount *mount = kzalloc(sizeof(*mount), GFP_KERNEL);

	if (!mount)
		return NULL;
	mount->root = dget(root);
	mount->cred = get_current_cred();
	mount->dir_operations = &zia_dir_operations;
	INIT_LIST_HEAD(&mount->sources);
	mutex_init(&mount->sources_lock);
	INIT_LIST_HEAD(&mount->sets);
	mutex_init(&mount->sets_lock);
	init_rwsem(&mount->live_lock);
	return mount;
}

static void mount_free(struct zia_mount *mount)
{
	put_cred(mount->cred);
	kfree(mount);
}

static void set_live(struct zia_mount *mount, bool live)
{
	guard(rwsem_write)(&mount->live_lock);
	mount->live = live;
}

static int fill_super(struct super_block *sb, struct fs_context *fc, const struct path *lower)
{
	struct zia_options *options = fc->fs_private;
	struct zia_mount *mount = zia_mount(sb);
	struct zia_inode_keys keys;
	struct inode *root;
	int err;

	for (int i = 0; i < ZIA_MAX_LOCAL_KEYS; i++)
		swap(mount->keks[i], options->keks[i]);
	zia_cache_init_super(sb, options->has_ttl ? options->ttl : ZIA_DEFAULT_TTL);
	err = attach_lower(sb, fc, lower) ?: set_up_super(sb) ?: read_root_keys(sb, fc, &keys) ?:
	      zia_redo_count(sb);
	if (err)
		return err;

	sb->s_maxbytes = largest_size(mount, keys.key.set);
	root = zia_inode_get(sb, mount->lower->mnt_root, &keys);
	if (IS_ERR(root))
		return PTR_ERR(root);
	sb->s_root = d_make_root(root);
	if (!sb->s_root)
		return -ENOMEM;
	zia_dentry_set_lower(sb->s_root, dget(mount->lower->mnt_root));
	set_live(mount, true);
	return 0;
}

static int get_super(struct fs_context *fc, const struct path *lower)
{
	struct zia_mount *mount = mount_new(lower->dentry);
	struct super_block *sb;
	int err;

	if (!mount)
		return -ENOMEM;
	if (__mnt_is_readonly(lower->mnt))
		fc->sb_flags |= SB_RDONLY;
	fc->s_fs_info = mount;
	sb = sget_fc(fc, zia_share_test, set_anon_super_fc);
	if (fc->s_fs_info) {
		fc->s_fs_info = NULL;
		dput(mount->root);
		mount_free(mount);
	}
	if (IS_ERR(sb))
		return PTR_ERR(sb);

	err = sb->s_root ? zia_share_join(sb, fc, lower) : fill_super(sb, fc, lower);
	err = err ?: zia_source_add(sb, fc, lower);
	if (err) {
		deactivate_locked_super(sb);
		return err;
	}
	sb->s_flags |= SB_ACTIVE;
	fc->root = dget(sb->s_root);
	return 0;
}

static int zia_get_tree(struct fs_context *fc)
{
	struct path lower;
	int err;

	if (!fc->source)
		return invalfc(fc, "name the lower directory");
	err = kern_path(fc->source, LOOKUP_FOLLOW | LOOKUP_DIRECTORY, &lower);
	if (err)
		return zia_refuse(fc, err, "cannot reach the lower directory");
	err = zia_check_backing(fc, &lower) ?: get_super(fc, &lower);
	path_put(&lower);
	return err;
}

/* set= and pin= are accepted and ignored, since mount(8) repeats the options that fstab has. */
static int zia_reconfigure(struct fs_context *fc)
{
	const struct zia_options *options = fc->fs_private;
	struct super_block *sb = fc->root->d_sb;
	const struct path lower = zia_lower_path(d_inode(sb->s_root));
	int err;

	if (fc->sb_flags_mask & ~fc->sb_flags & SB_RDONLY) {
		if (__mnt_is_readonly(lower.mnt))
			return zia_refuse(fc, -EROFS, "the lower directory is read-only");
		err = zia_check_backing(fc, &lower);
		if (err)
			return err;
	}
	if (fc->sb_flags & SB_RDONLY) {
		err = sync_filesystem(sb);
		if (err)
			return err;
	}
	if (options->has_ttl)
		zia_cache_set_ttl(sb, options->ttl);
	return 0;
}

static const struct fs_context_operations context_operations = {
	.parse_param	= zia_options_parse,
	.get_tree	= zia_get_tree,
	.reconfigure	= zia_reconfigure,
	.free		= zia_options_free,
};

static int zia_init_fs_context(struct fs_context *fc)
{
	struct zia_options *options = kzalloc(sizeof(*options), GFP_KERNEL_ACCOUNT);

	fc->ops = &context_operations;
	fc->fs_private = options;
	return options ? 0 : -ENOMEM;
}

static void zia_kill_sb(struct super_block *sb)
{
	struct zia_mount *mount = zia_mount(sb);

	set_live(mount, false);
	zia_cache_stop(sb);
	kill_anon_super(sb);
	zia_residue_sweep();
	if (mount->store_lock)
		__fput_sync(mount->store_lock);
	dput(mount->store);
	dput(mount->root);
	/* This also waits for the walks under RCU, which may still be looking at a set. */
	kern_unmount(mount->lower);
	zia_sources_put(mount);
	zia_sets_close(sb);
	zia_keks_put(mount->keks);
	mount_free(mount);
}

static struct file_system_type fs_type = {
	.owner			= THIS_MODULE,
	.name			= "zia",
	.init_fs_context	= zia_init_fs_context,
	.parameters		= zia_parameters,
	.kill_sb		= zia_kill_sb,
};

static void secure_volumes(void)
{
	iterate_supers_type(&fs_type, zia_sets_secure_local, NULL);
}

static int __init zia_init(void)
{
	int err;

	if (PAGE_SIZE != ZIA_BLOCK_SIZE) {
		pr_err("zia: pages must have 4 KiB, and this kernel's have %lu\n", PAGE_SIZE >> 10);
		return -EOPNOTSUPP;
	}
	err = zia_internals_check() ?: zia_super_module_init();
	if (err)
		return err;
	err = zia_power_init(secure_volumes);
	if (err)
		goto exit_super;
	err = register_filesystem(&fs_type);
	if (!err)
		return 0;
	zia_power_exit();
exit_super:
	zia_super_module_exit();
	return err;
}

static void __exit zia_exit(void)
{
	unregister_filesystem(&fs_type);
	zia_power_exit();
	zia_residue_exit();
	zia_cache_module_exit();
	zia_super_module_exit();
}

module_init(zia_init);
module_exit(zia_exit);

MODULE_DESCRIPTION("A stackable encrypting file system that locks when its owner's token leaves");
MODULE_LICENSE("GPL");
MODULE_ALIAS_FS("zia");
