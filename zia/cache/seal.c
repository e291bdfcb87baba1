// SPDX-License-Identifier: GPL-2.0-only

#include <linux/file.h>

#include "base/compat.h"
#include "base/log.h"
#include "lower/layout.h"
#include "lower/lower.h"
#include "lower/mark.h"
#include "lower/tagkey.h"
#include "lower/tags.h"
#include "lower/tree.h"
#include "seal.h"
#include "staged.h"

/* For more files than this, one sync of the lower file system is cheaper than one of each. */
#define FEW_FILES	16

/* The flusher hands over files one by one. */
#define GATHERING_TIME	(HZ / 10)

/* -EBUSY: a write is under way. -ENODATA: there is nothing that could be sealed. */
static int check_sealable(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	loff_t size = i_size_read(inode), length = zia_lower_length(zia_inode_set(inode), size);

	if (zia_has_staged(inode) || cache->overlong || READ_ONCE(cache->end) != size)
		return -EBUSY;
	if (!zia_is_marked(&cache->tags) || cache->tags.unsealable || !cache->tags.kept ||
	    i_size_read(zia_lower_inode(inode)) != length)
		return -ENODATA;
	return 0;
}

static int save_tags(struct inode *inode, struct file *lower)
{
	int err = zia_mark_save(zia_tags(inode), lower, i_size_read(inode));

	zia_tags(inode)->unsaved = err;
	return err;
}

/* Unless the file has changed since save_tags(), the caller has synced it. */
static int clear_mark(struct inode *inode, struct file *lower)
{
	struct zia_tags *tags = zia_tags(inode);
	loff_t size = i_size_read(inode);
	int err = 0;

	if (tags->unsaved)
		err = zia_mark_save(tags, lower, size) ?: zia_lower_sync(inode, LLONG_MAX);
	return err ?: zia_mark_clear(tags, lower, size);
}

static int take_step(struct inode *inode, int (*step)(struct inode *, struct file *))
{
	return check_sealable(inode) ?: zia_lower_change_unseen(inode, step);
}

/* A file that cannot be sealed is left as a crash would leave it, until it next changes. */
static int finish_seal(struct inode *inode, bool synced)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err;

	guard(mutex)(&cache->lower_lock);
	cache->tags.unsaved |= !synced;
	err = take_step(inode, clear_mark);
	if (err == -EBUSY || !zia_tag_key_give_up(inode))
		mark_inode_dirty(inode);
	if (!err || err == -EBUSY || err == -ENODATA)
		return 0;
	zia_log(zia_lower_inode(inode), "it cannot be sealed: %pe", ERR_PTR(err));
	return err;
}

int zia_seal_now(struct inode *inode)
{
	int err = zia_staged_save(inode);

	if (err || !READ_ONCE(zia_tags(inode)->kept))
		return err;
	return finish_seal(inode, false) ?: zia_lower_sync(inode, ZIA_HEADER_SIZE - 1);
}

static void begin_seal(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;

	zia_staged_save(inode);
	guard(mutex)(&cache->lower_lock);
	if (!take_step(inode, save_tags))
		filemap_flush(zia_lower_inode(inode)->i_mapping);
}

/* XFS flushes the disk's cache for a sync of one file, but not always for that of them all. */
static bool sync_batch(struct super_block *sb, struct list_head *batch)
{
	bool many = list_count_nodes(batch) > FEW_FILES;
	int err = many ? zia_tree_sync_all(sb) : 0;
	struct zia_inode *file;

	list_for_each_entry(file, batch, cache.unsealed) {
		err = err ?: zia_lower_sync(&file->vfs, LLONG_MAX);
		if (many)
			break;
	}
	return !err;
}

/* It leaves the list first, so that a change during its seal can queue it again. */
static struct inode *take_first(struct zia_mount_cache *mount, struct list_head *batch)
{
	struct zia_inode *file = list_first_entry_or_null(batch, struct zia_inode, cache.unsealed);

	if (!file)
		return NULL;
	spin_lock(&mount->lock);
	list_del_init(&file->cache.unsealed);
	spin_unlock(&mount->lock);
	return &file->vfs;
}

/* Whoever copies the lower tree locks its root. Marks then only grow, and so cover the copy. */
static void seal_batch(struct zia_mount *mount, struct super_block *sb, struct list_head *batch)
{
	struct file *lock = zia_tree_flock(sb, mount->root, false);
	struct zia_inode *file;
	struct inode *inode;
	bool synced = false;

	if (!IS_ERR(lock)) {
		list_for_each_entry(file, batch, cache.unsealed) {
			begin_seal(&file->vfs);
			cond_resched();
		}
		synced = sync_batch(sb, batch);
	}
	while ((inode = take_first(&mount->cache, batch))) {
		if (IS_ERR(lock))
			mark_inode_dirty(inode);
		else
			finish_seal(inode, synced);
		iput(inode);
		cond_resched();
	}
	if (!IS_ERR(lock))
		__fput_sync(lock);
}

static void seal_work(struct work_struct *work)
{
	struct zia_mount *mount = container_of(work, struct zia_mount, cache.seal.work);
	struct zia_inode *first;
	LIST_HEAD(batch);

	scoped_guard(spinlock, &mount->cache.lock)
		list_splice_init(&mount->cache.unsealed, &batch);
	first = list_first_entry_or_null(&batch, struct zia_inode, cache.unsealed);
	if (first)
		seal_batch(mount, first->vfs.i_sb, &batch);
}

void zia_seal_init(struct zia_mount_cache *mount)
{
	INIT_LIST_HEAD(&mount->unsealed);
	INIT_DELAYED_WORK(&mount->seal, seal_work);
}

void zia_seal_soon(struct inode *inode)
{
	struct zia_mount_cache *mount = &zia_mount(inode->i_sb)->cache;
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;

	if (!READ_ONCE(cache->tags.kept))
		return;
	spin_lock(&mount->lock);
	if (!mount->stopped && list_empty(&cache->unsealed) && igrab(inode)) {
		list_add_tail(&cache->unsealed, &mount->unsealed);
		queue_delayed_work(system_dfl_wq, &mount->seal, GATHERING_TIME);
	}
	spin_unlock(&mount->lock);
}

void zia_seal_wait(struct zia_mount_cache *mount)
{
	flush_delayed_work(&mount->seal);
}

void zia_seal_abandon(struct inode *inode)
{
	guard(mutex)(&zia_inode(inode)->cache.lower_lock);
	zia_tag_key_give_up(inode);
	zia_tags_forget(zia_tags(inode));
}
