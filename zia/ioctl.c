// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls of a directory. <linux/zia.h> describes them. */

#include <linux/file.h>
#include <linux/mm.h>
#include <linux/mount.h>
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "base/log.h"
#include "cache/cache.h"
#include "cache/gate.h"
#include "cache/user.h"
#include "core/keyfile.h"
#include "core/sets.h"
#include "ioctl.h"
#include "lower/tree.h"
#include "names/access.h"
#include "names/operations.h"
#include "pin.h"
#include "rekey/rekey.h"

static_assert(ZIA_SET_ID_SIZE == NCR_SET_ID_SIZE && ZIA_SET_MAX_SIZE == NCR_SET_MAX_SIZE);

static int get_version(struct file *file, void *unused)
{
	return ZIA_ABI_VERSION;
}

static int get_status(struct file *file, void *argument)
{
	struct super_block *sb = file_inode(file)->i_sb;
	struct zia_mount *mount = zia_mount(sb);
	struct zia_status *status = argument;
	struct zia_cache_stats cache;
	struct ncr_set_stats stats;
	struct zia_set *set;

	zia_cache_get_stats(sb, &cache);
	status->plaintext_bytes = (u64)cache.plaintext_pages << PAGE_SHIFT;
	status->pinned_pages = cache.held_pages;
	status->plaintext_ttl = READ_ONCE(mount->cache.ttl);
	if (READ_ONCE(mount->cache.screen_locked))
		status->flags |= ZIA_STATUS_SCREEN_LOCKED;
	if (want_init_on_free())
		status->flags |= ZIA_STATUS_INIT_ON_FREE;

	/* Sets stay until the unmount, so the walk may sleep. */
	list_for_each_entry_lockless(set, &mount->sets, node) {
		ncr_set_get_stats(set->ncr, &stats);
		status->sets++;
		status->open_sets += stats.open;
		status->cached_keys += stats.cached;
		status->round_trips += stats.round_trips;
	}
	return 0;
}

static void describe_set(struct zia_set_info *info, const struct zia_set *set)
{
	struct ncr_set_stats stats;
	int err;

	if (!set)
		return;
	ncr_set_get_stats(set->ncr, &stats);
	info->flags = (ncr_set_is_local(set->ncr) ? ZIA_SET_LOCAL : 0) |
		      (stats.open ? ZIA_SET_OPEN : 0);
	err = zia_user_access(set, current_cred());
	if (err)
		info->access = err == -EAGAIN ? ZIA_ACCESS_AWAY : ZIA_ACCESS_DENIED;
	info->size = set->size;
	memcpy(info->id, set->id, sizeof(info->id));
	memcpy(info->descriptor, set->descriptor, set->size);
}

static int get_directory(struct file *file, void *argument)
{
	struct zia_directory_info *info = argument;
	struct inode *dir = file_inode(file);
	const struct zia_set *set, *next;

	if (test_bit(ZIA_DAMAGED, &zia_inode(dir)->flags))
		return zia_eio(zia_lower_inode(dir), ZIA_DAMAGED_DIR);
	scoped_guard(spinlock, &dir->i_lock) {
		set = zia_inode(dir)->key.set;
		next = zia_inode(dir)->next.set;
	}
	describe_set(&info->set, set);
	describe_set(&info->next, next);
	return 0;
}

static int lock_screen(struct file *file, void *argument)
{
	struct super_block *sb = file_inode(file)->i_sb;
	const u32 *locked = argument;

	if (*locked > 1)
		return -EINVAL;
	if (!uid_eq(current_fsuid(), zia_lower_inode(d_inode(sb->s_root))->i_uid) &&
	    !capable(CAP_SYS_ADMIN))
		return -EPERM;
	zia_cache_lock_screen(sb, *locked);
	return 0;
}

/* A pin names each set before the root has it, so a crash leaves a volume that mounts. */
static int pin_root(struct dentry *root, const struct zia_set *next)
{
	struct inode *dir = d_inode(root);
	int err;

	inode_lock_shared(dir);
	err = zia_dir_ready(dir);
	inode_unlock_shared(dir);
	return err ?: zia_pins_update(root->d_sb, next);
}

static int begin_pinned(struct dentry *dentry, struct zia_set *set)
{
	if (!IS_ROOT(dentry))
		return zia_rekey_begin(dentry, set);
	guard(mutex)(&zia_mount(dentry->d_sb)->sources_lock);
	return pin_root(dentry, set) ?: zia_rekey_begin(dentry, set);
}

/* The format never goes back. The root goes first, so that an older release mounts none of it. */
static int choose_version(struct dentry *dentry, u8 *version)
{
	struct inode *root = d_inode(dentry->d_sb->s_root);
	const struct zia_set *newest = READ_ONCE(zia_inode(root)->next.set) ?: zia_inode_set(root);

	if (*version == ZIA_FORMAT_VERSION)
		*version = zia_inode_set(d_inode(dentry))->version;
	if (!IS_ROOT(dentry) && *version == ZIA_TAGGED_VERSION && !zia_has_tags(newest))
		return -EINVAL;
	return 0;
}

static int begin_rekey(struct file *file, void *argument)
{
	struct zia_rekey_begin *begin = argument;
	struct dentry *dentry = file->f_path.dentry;
	struct ncr_key *kek = NULL;
	struct zia_set *set;

	if (begin->reserved || begin->size > sizeof(begin->descriptor) ||
	    (begin->key_fd && !begin->key_handle) ||
	    choose_version(dentry, &begin->descriptor[ZIA_SET_VERSION_OFFSET]))
		return -EINVAL;
	if (!inode_owner_or_capable(&nop_mnt_idmap, zia_lower_inode(d_inode(dentry))) &&
	    !zia_rekey_follows_parent(dentry, begin->descriptor, begin->size))
		return -EPERM;
	if (begin->key_handle) {
		kek = ncr_local_kek_get(begin->key_fd, begin->key_handle);
		if (IS_ERR(kek))
			return PTR_ERR(kek);
	}
	set = zia_set_install(dentry->d_sb, begin->descriptor, begin->size, kek);
	if (kek)
		ncr_local_kek_put(kek);
	return PTR_ERR_OR_ZERO(set) ?: zia_gate(set, current_cred()) ?: begin_pinned(dentry, set);
}

static int rekey_entry(struct file *file, void *argument)
{
	const struct zia_rekey_entry *entry = argument;

	if (!entry->name[0] || !memchr(entry->name, '\0', sizeof(entry->name)))
		return -EINVAL;
	return zia_rekey_entry(file->f_path.dentry, entry->name);
}

static int finish_rekey(struct file *file, void *unused)
{
	struct dentry *dentry = file->f_path.dentry;
	struct super_block *sb = dentry->d_sb;

	if (!IS_ROOT(dentry))
		return zia_rekey_finish(dentry);
	guard(mutex)(&zia_mount(sb)->sources_lock);
	return pin_root(dentry, NULL) ?: zia_rekey_finish(dentry) ?: zia_tree_sync_all(sb) ?:
	       zia_pins_update(sb, NULL);
}

static const struct command {
	unsigned int number;
	int (*run)(struct file *file, void *argument);
	bool writes;
} commands[] = {
	{ ZIA_IOC_VERSION,	get_version },
	{ ZIA_IOC_STATUS,	get_status },
	{ ZIA_IOC_DIRECTORY,	get_directory },
	{ ZIA_IOC_SCREEN_LOCK,	lock_screen },
	{ ZIA_IOC_REKEY_BEGIN,	begin_rekey,	true },
	{ ZIA_IOC_REKEY_ENTRY,	rekey_entry,	true },
	{ ZIA_IOC_REKEY_FINISH,	finish_rekey,	true },
};

/* A tree is whole between any two steps of a rekey. Whoever copies it locks its root. */
static int run_step(const struct command *command, struct file *file, void *argument)
{
	struct super_block *sb = file_inode(file)->i_sb;
	struct file *lock = zia_tree_flock(sb, zia_mount(sb)->root, true);
	int err;

	if (IS_ERR(lock))
		return PTR_ERR(lock);
	err = command->run(file, argument);
	__fput_sync(lock);
	return err;
}

static int run_writer(const struct command *command, struct file *file, void *argument)
{
	struct inode *dir = file_inode(file);
	struct vfsmount *lower = zia_mount(dir->i_sb)->lower;
	int err;

	/* This is where the caller waits for the token. */
	err = file_permission(file, MAY_EXEC) ?: mnt_want_write_file(file);
	if (err)
		return err;
	err = mnt_get_write_access(lower);
	if (!err) {
		err = run_step(command, file, argument);
		mnt_put_write_access(lower);
	}
	mnt_drop_write_file(file);
	return zia_restart_if_away(err);
}

static int run_command(const struct command *command, struct file *file, void __user *user)
{
	size_t size = _IOC_SIZE(command->number);
	void *argument = kzalloc(size, GFP_KERNEL);
	int result;

	if (!argument)
		return -ENOMEM;
	if (command->number & IOC_IN && copy_from_user(argument, user, size))
		result = -EFAULT;
	else if (command->writes)
		result = run_writer(command, file, argument);
	else
		result = command->run(file, argument);
	if (!result && command->number & IOC_OUT && copy_to_user(user, argument, size))
		result = -EFAULT;
	kfree_sensitive(argument);
	return result;
}

static long zia_ioctl(struct file *file, unsigned int number, unsigned long argument)
{
	for (int i = 0; i < ARRAY_SIZE(commands); i++) {
		if (commands[i].number == number)
			return run_command(&commands[i], file, (void __user *)argument);
	}
	return -ENOTTY;
}

const struct file_operations zia_dir_operations = {
	.owner		= THIS_MODULE,
	.read		= generic_read_dir,
	.iterate_shared	= zia_iterate,
	.llseek		= zia_dir_llseek,
	.fsync		= zia_dir_fsync,
	.release	= zia_dir_release,
	.unlocked_ioctl	= zia_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
};
