// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mount.h>
#include <linux/slab.h>

#include "base/inode.h"
#include "core/sets.h"
#include "options.h"
#include "pin.h"
#include "share.h"

int zia_share_test(struct super_block *sb, struct fs_context *fc)
{
	struct dentry *theirs = zia_mount(sb)->root;
	const struct zia_mount *ours = fc->s_fs_info;

	return is_subdir(ours->root, theirs) || is_subdir(theirs, ours->root);
}

/* A mount that would not work by itself does not work by luck. @set may be NULL. */
static int check_has_kek(const struct zia_options *options, const struct zia_set *set)
{
	int err = set && ncr_set_is_local(set->ncr) ? -ENOKEY : 0;

	for (int i = 0; err == -ENOKEY && i < ZIA_MAX_LOCAL_KEYS; i++)
		err = zia_set_try_kek(set, options->keks[i]);
	return err;
}

static int take_kek(struct zia_mount *mount, struct ncr_key **kek)
{
	guard(mutex)(&mount->sets_lock);

	for (int i = 0; i < ZIA_MAX_LOCAL_KEYS; i++) {
		if (!mount->keks[i]) {
			swap(mount->keks[i], *kek);
			return 0;
		}
		if (ncr_local_kek_equal(mount->keks[i], *kek))
			return 0;
	}
	return -ENOSPC;
}

int zia_share_join(struct super_block *sb, struct fs_context *fc, const struct path *lower)
{
	const struct zia_inode *root = zia_inode(d_inode(sb->s_root));
	struct zia_options *options = fc->fs_private;
	struct zia_mount *mount = zia_mount(sb);
	int err;

	if (mount->root != lower->dentry)
		return zia_refuse(fc, -EBUSY, "it overlaps the lower tree of a mounted volume");
	if ((fc->sb_flags ^ sb->s_flags) & SB_RDONLY)
		return zia_refuse(fc, -EBUSY, "it is mounted %s already, in some name space",
				  sb_rdonly(sb) ? "read-only" : "for writing");
	if (fc->sb_flags & ~sb->s_flags & (SB_SYNCHRONOUS | SB_DIRSYNC))
		return zia_refuse(fc, -EBUSY, "it is mounted without sync or dirsync already");
	if (options->has_ttl && options->ttl != mount->cache.ttl)
		return zia_refuse(fc, -EBUSY, "it is mounted with plaintext_ttl=%u already",
				  mount->cache.ttl);

	err = check_has_kek(options, READ_ONCE(root->key.set)) ?:
	      check_has_kek(options, READ_ONCE(root->next.set));
	if (err)
		return err == -ENOKEY ? zia_refuse(fc, err, ZIA_NEEDS_KEY) : err;
	for (int i = 0; i < ZIA_MAX_LOCAL_KEYS; i++) {
		if (options->keks[i] && take_kek(mount, &options->keks[i]))
			return zia_refuse(fc, -EBUSY, "it is mounted with %d other keys already",
					  ZIA_MAX_LOCAL_KEYS);
	}
	return 0;
}

int zia_source_add(struct super_block *sb, struct fs_context *fc, const struct path *lower)
{
	const struct zia_options *options = fc->fs_private;
	struct zia_mount *mount = zia_mount(sb);
	struct zia_source *source;
	struct path pin = {};
	int err;

	guard(mutex)(&mount->sources_lock);
	err = zia_pin_check(sb, fc);
	if (err)
		return err;
	if (options->pin)
		pin = options->pin->f_path;
	list_for_each_entry(source, &mount->sources, node) {
		if (source->disk == lower->mnt && path_equal(&source->pin, &pin))
			return 0;
	}
	source = kmalloc(sizeof(*source), GFP_KERNEL_ACCOUNT);
	if (!source)
		return -ENOMEM;
	source->disk = mntget(lower->mnt);
	source->pin = pin;
	path_get(&source->pin);
	list_add(&source->node, &mount->sources);
	return 0;
}

void zia_sources_put(struct zia_mount *mount)
{
	struct zia_source *source, *next;

	list_for_each_entry_safe(source, next, &mount->sources, node) {
		path_put(&source->pin);
		mntput(source->disk);
		kfree(source);
	}
}
