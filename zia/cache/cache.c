// SPDX-License-Identifier: GPL-2.0-only
/* The beginning and the end of what the module, a mount and an inode cache. */

#include "base/inode.h"
#include "base/log.h"
#include "cache.h"
#include "cipher.h"
#include "folio.h"
#include "image.h"
#include "lower/tagkey.h"
#include "lower/tags.h"
#include "range.h"
#include "seal.h"
#include "sweep.h"
#include "wipe.h"
#include "writeback.h"

void zia_cache_module_exit(void)
{
	zia_images_exit();
	zia_wipe_exit();
	zia_blocks_exit();
}

void zia_cache_init_super(struct super_block *sb, unsigned int ttl)
{
	struct zia_mount_cache *mount = &zia_mount(sb)->cache;

	mount->ttl = ttl;
	spin_lock_init(&mount->lock);
	zia_writeback_init(mount);
	zia_seal_init(mount);
}

void zia_cache_stop(struct super_block *sb)
{
	struct zia_set *set;

	/* The unmount's own sync would come too late to seal. */
	if (sb->s_root)
		sync_filesystem(sb);
	zia_for_each_set(set, sb)
		disable_delayed_work_sync(&set->cache.age);
	zia_writeback_stop(&zia_mount(sb)->cache);
	zia_seal_wait(&zia_mount(sb)->cache);
}

static unsigned long count_file(struct inode *inode, void *context)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	unsigned long pages = zia_cached_pages(inode);
	unsigned long overdue = min(READ_ONCE(cache->overdue), pages);
	struct zia_cache_stats *stats = context;
	bool keyed = zia_may_have_plaintext(cache);

	/* Otherwise, any other page is an empty one that a read has not filled. */
	stats->plaintext_pages += keyed ? pages : overdue;
	stats->held_pages += overdue;
	return 0;
}

void zia_cache_get_stats(struct super_block *sb, struct zia_cache_stats *stats)
{
	struct zia_set *set;

	*stats = (struct zia_cache_stats){ .held_pages = zia_wipe_backlog() };
	zia_for_each_set(set, sb)
		zia_visit_files(set, count_file, stats);
}

void zia_cache_init_inode(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;

	*cache = (struct zia_inode_cache){};
	mutex_init(&cache->header_lock);
	mutex_init(&cache->load_lock);
	init_rwsem(&cache->cipher_lock);
	mutex_init(&cache->lower_lock);
	zia_tags_init(&cache->tags);
	xa_init(&cache->staged);
	INIT_LIST_HEAD(&cache->active);
	INIT_LIST_HEAD(&cache->pending);
	INIT_LIST_HEAD(&cache->unsealed);
	INIT_LIST_HEAD(&cache->cold);
}

/* A file is marked dirty for what its lower file lacks, but that no dirty page stands for. */
int zia_cache_write_inode(struct inode *inode, struct writeback_control *wbc)
{
	int err = inode->i_mapping->a_ops == &zia_aops ? zia_staged_save(inode) : 0;

	zia_seal_soon(inode);
	return err;
}

static bool is_saved(const struct zia_inode_cache *cache)
{
	return !cache->staged_count && !cache->overlong && !atomic64_read(&cache->touched);
}

static void report_loss(struct inode *inode, int err)
{
	zia_log(zia_lower_inode(inode), "it has lost writes through a mapping: %pe", ERR_PTR(err));
	mapping_set_error(inode->i_mapping, err);
}

/* The plaintext and the cipher go first, since securing can no longer find them. */
void zia_cache_evict(struct inode *inode)
{
	bool regular = inode->i_mapping->a_ops == &zia_aops;
	bool linked = regular && zia_lower_inode(inode)->i_nlink;
	long budget = LONG_MAX;
	pgoff_t index = 0;
	int err;

	if (regular)
		zia_file_deactivate(inode);
	while (linked && zia_stage_dirty(inode, &index, ULONG_MAX, &budget))
		;
	/* A page that was written while it was pinned, and whose key has left. */
	if (linked && mapping_tagged(inode->i_mapping, PAGECACHE_TAG_DIRTY))
		report_loss(inode, -ENOKEY);
	truncate_inode_pages_final(inode->i_mapping);
	if (!regular)
		return;
	zia_cipher_free(&zia_inode(inode)->cache);

	/* Reclaim, which must not enter the lower file system, evicts only what is saved. */
	err = linked && !is_saved(&zia_inode(inode)->cache) ? zia_staged_save(inode) : 0;
	if (err)
		report_loss(inode, err);
	zia_staged_discard(inode, 0, ULONG_MAX);
	xa_destroy(&zia_inode(inode)->cache.staged);
	zia_tag_key_give_up(inode);
	zia_tags_forget(zia_tags(inode));
}
