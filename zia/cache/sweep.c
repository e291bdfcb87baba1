// SPDX-License-Identifier: GPL-2.0-only

#include <linux/wait_bit.h>

#include "base/compat.h"
#include "base/inode.h"
#include "folio.h"
#include "lower/layout.h"
#include "lower/lower.h"
#include "range.h"
#include "sweep.h"
#include "writeback.h"

/*
 * A visit takes no reference, because the last iput() may wait for the lower
 * disk. Eviction waits for the visitors instead.
 */
unsigned long zia_visit_files(struct zia_set *set, zia_visit_fn *visit, void *context)
{
	struct zia_mount_cache *mount = &zia_mount(set->sb)->cache;
	struct zia_inode *file, *next;
	unsigned long sum = 0;

	spin_lock(&mount->lock);
	list_for_each_entry_safe(file, next, &set->cache.active, cache.active) {
		struct zia_inode_cache *cache = &file->cache;

		cache->visitors++;
		spin_unlock(&mount->lock);
		sum += visit(&file->vfs, context);
		cond_resched();
		spin_lock(&mount->lock);

		list_safe_reset_next(file, next, cache.active);
		if (--cache->visitors)
			continue;
		if (!READ_ONCE(cache->cipher) && !READ_ONCE(cache->tags.kept) &&
		    !zia_cached_pages(&file->vfs))
			list_del_init(&cache->active);
		/* The waiter's side is in prepare_to_wait_event(). */
		smp_mb();
		wake_up_var(&cache->visitors);
	}
	spin_unlock(&mount->lock);
	return sum;
}

static bool try_to_deactivate(struct zia_mount_cache *mount, struct zia_inode_cache *cache)
{
	bool alone;

	spin_lock(&mount->lock);
	alone = !cache->visitors;
	if (alone)
		list_del_init(&cache->active);
	spin_unlock(&mount->lock);
	return alone;
}

void zia_file_deactivate(struct inode *inode)
{
	struct zia_mount_cache *mount = &zia_mount(inode->i_sb)->cache;
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;

	wait_var_event(&cache->visitors, try_to_deactivate(mount, cache));
}

/* What the lower cache should read again, so that the file comes back without the disk. */
struct cold {
	struct list_head runs;
	pgoff_t nodes_end;	/* the nodes of the blocks before this have been seen to */
};

static void keep_warm(struct inode *inode, loff_t pos, struct cold *cold)
{
	if (!zia_lower_is_warm(inode, pos))
		zia_cold_add(&cold->runs, pos);
}

static void keep_block_warm(struct inode *inode, pgoff_t index, struct cold *cold)
{
	const struct zia_set *set = zia_inode_set(inode);

	if (zia_has_tags(set) && index >= cold->nodes_end) {
		for (unsigned int height = zia_tree_of(index).height; height; height--)
			keep_warm(inode, zia_node_offset(zia_subtree_of(index, height)), cold);
		cold->nodes_end = zia_run_end(set, index);
	}
	keep_warm(inode, zia_block_offset(set, index), cold);
}

/* Returns false if it is plaintext, has to go, and is held. */
static bool sweep_folio(struct inode *inode, struct folio *folio, unsigned long idle,
			struct cold *cold)
{
	bool plaintext = folio_test_uptodate(folio), gone = true;

	if (plaintext && idle && !zia_folio_is_idle(folio, idle))
		return true;
	/* Only a page that is not yet plaintext stays locked while the lower disk works. */
	if (plaintext)
		folio_lock(folio);
	else if (!folio_trylock(folio))
		return true;

	if (folio->mapping) {
		/* Hits up here have not refreshed the ciphertext, so it may have been reclaimed. */
		bool from_lower = folio_test_checked(folio) && !folio_test_dirty(folio);

		gone = zia_folio_drop(folio) || !folio_test_uptodate(folio);
		if (gone && from_lower)
			keep_block_warm(inode, folio->index, cold);
	}
	folio_unlock(folio);
	return gone;
}

unsigned long zia_sweep_file(struct inode *inode, unsigned long idle)
{
	struct address_space *mapping = inode->i_mapping;
	struct cold cold = { LIST_HEAD_INIT(cold.runs) };
	struct folio_batch batch;
	unsigned long held = 0;
	pgoff_t index = 0;

	/* Accessed bits are out of a module's reach, so a mapping shows its use by faulting. */
	unmap_mapping_range(mapping, 0, 0, false);
	/* The inode may be reclaimed once it has no pages, and the header is then read again. */
	if (!idle && zia_cached_pages(inode) && !zia_is_small(inode))
		keep_warm(inode, 0, &cold);

	folio_batch_init(&batch);
	while (filemap_get_folios(mapping, &index, zia_marker_index(inode) - 1, &batch)) {
		for (unsigned int i = 0; i < folio_batch_count(&batch); i++)
			held += !sweep_folio(inode, batch.folios[i], idle, &cold);
		folio_batch_release(&batch);
		cond_resched();
	}
	WRITE_ONCE(zia_inode(inode)->cache.overdue, held);
	zia_writeback_later(inode, &cold.runs);
	return held;
}
