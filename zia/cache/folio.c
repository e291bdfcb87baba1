// SPDX-License-Identifier: GPL-2.0-only

#include <linux/highmem.h>
#include <linux/migrate.h>
#include <linux/writeback.h>

#include "base/compat.h"
#include "base/inode.h"
#include "base/internals.h"
#include "cipher.h"
#include "fill.h"
#include "folio.h"
#include "lower/tagkey.h"
#include "range.h"
#include "wipe.h"

/* The page cache's reference, and that of whoever has locked the folio. */
#define OWN_REFERENCES	2

unsigned int zia_folio_size(struct folio *folio)
{
	loff_t end = READ_ONCE(zia_folio_cache(folio)->end);

	return clamp_t(loff_t, end - folio_pos(folio), 0, PAGE_SIZE);
}

void zia_folio_publish(struct folio *folio)
{
	WRITE_ONCE(folio->private, zia_stamp());
	folio_mark_uptodate(folio);
}

int zia_folio_stage(struct folio *folio, struct page *block, enum zia_origin origin)
{
	unsigned int size = zia_folio_size(folio), padded = round_up(size, ZIA_UNIT_SIZE);
	struct zia_inode_cache *cache = zia_folio_cache(folio);
	int err = 0;

	/* A mapping may have written past the end. */
	folio_zero_segment(folio, size, origin == ZIA_FROM_MAPPING ? PAGE_SIZE : padded);
	if (size)
		err = zia_encrypt_block(cache->cipher, folio->index, &folio->page, block, padded);
	if (size && !err)
		err = zia_tag_key_hold(&cache->tags);
	zia_cipher_release(cache);
	if (err || !size) {
		zia_block_free(block);
		return err;
	}
	folio_set_checked(folio);
	zia_staged_add(folio->mapping->host, folio->index, block, size, origin);
	zia_tag_key_release(&cache->tags);
	return 0;
}

/* Only a page that was pinned while its set closed can be dirty with no cipher. It stays so. */
static void stage_if_dirty(struct folio *folio)
{
	struct page *block;

	if (!folio_test_dirty(folio))
		return;
	block = zia_block_alloc();
	if (zia_cipher_hold_to_save(zia_folio_cache(folio))) {
		zia_block_free(block);
		return;
	}
	folio_clear_dirty_for_io(folio);
	if (zia_folio_stage(folio, block, ZIA_FROM_MAPPING))
		folio_mark_dirty(folio);
	/* For the plaintext, that was all the writeback there is. */
	folio_start_writeback(folio);
	folio_end_writeback(folio);
}

bool zia_folio_drop(struct folio *folio)
{
	struct address_space *mapping = folio->mapping;

	if (folio_mapped(folio))
		unmap_mapping_pages(mapping, folio->index, 1, false);
	if (folio_test_dirty(folio)) {
		stage_if_dirty(folio);
		mark_inode_dirty(mapping->host); /* so that sync(2) finds the block */
	}
	/* A holder may be about to write to it, as direct I/O into a mapping does. */
	if (folio_ref_count(folio) > OWN_REFERENCES)
		return false;
	/* One that has just let go may have dirtied it. Pairs with its folio_put(). */
	smp_rmb();
	return !folio_test_dirty(folio) && !generic_error_remove_folio(mapping, folio);
}

void zia_folio_put_and_drop(struct folio *folio)
{
	zia_drain_this_cpu();
	if (!folio_test_lru(folio))
		zia_drain_all_cpus();
	folio_lock(folio);
	if (folio->mapping && !folio_mapped(folio) && !folio_test_dirty(folio))
		zia_folio_drop(folio);
	folio_unlock(folio);
	folio_put(folio);
}

bool zia_stage_dirty(struct inode *inode, pgoff_t *index, pgoff_t last, long *budget)
{
	struct folio_batch batch;

	folio_batch_init(&batch);
	last = min(last, zia_marker_index(inode) - 1);
	if (!filemap_get_folios_tag(inode->i_mapping, index, last, PAGECACHE_TAG_DIRTY, &batch))
		return false;
	for (unsigned int i = 0; i < folio_batch_count(&batch); i++) {
		struct folio *folio = batch.folios[i];

		folio_lock(folio);
		if (folio->mapping)
			stage_if_dirty(folio);
		folio_unlock(folio);
	}
	*budget -= folio_batch_count(&batch);
	folio_batch_release(&batch);
	cond_resched();
	return true;
}

/* Not writeback_iter(), which would hold a batch of plaintext while the lower disk is stuck. */
static int zia_writepages(struct address_space *mapping, struct writeback_control *wbc)
{
	pgoff_t index = wbc->range_cyclic ? mapping->writeback_index : wbc->range_start / PAGE_SIZE;
	pgoff_t last = wbc->range_cyclic ? ULONG_MAX : wbc->range_end / PAGE_SIZE;
	bool whole = wbc->sync_mode == WB_SYNC_ALL || wbc->tagged_writepages;
	struct inode *inode = mapping->host;
	bool more = true;
	int err;

	/* Nothing more is staged while the lower file refuses what is. A sweep may stage too. */
	err = zia_staged_save(inode);
	while (!err && more && (whole || wbc->nr_to_write > 0)) {
		more = zia_stage_dirty(inode, &index, last, &wbc->nr_to_write);
		err = zia_staged_save(inode);
	}
	if (wbc->range_cyclic)
		mapping->writeback_index = more ? index : 0;
	mapping_set_error(mapping, err);
	/* The lower file has a flusher of its own. Any other caller is syncing this range. */
	if (!err && !(current->flags & PF_KTHREAD))
		zia_range_sync(inode, wbc->range_start, wbc->range_end);
	return err;
}

/* Reclaim comes here with no reference left. Truncation does not wait for other holders. */
static void zia_free_folio(struct folio *folio)
{
	/* A full barrier: a reader either is counted below, or sees that the folio has gone. */
	if (xchg(&folio->private, NULL) == ZIA_MARKER)
		return;
	if (folio_ref_count(folio) <= OWN_REFERENCES) {
		clear_highpage(&folio->page);
		return;
	}
	folio_get(folio);
	zia_wipe_later(folio);
}

/* Migration frees one of the two without ->free_folio, and may fail after it has copied. */
static int zia_migrate_folio(struct address_space *mapping, struct folio *to, struct folio *from,
			     enum migrate_mode mode)
{
	void *stamp = READ_ONCE(from->private);
	/* filemap_migrate_folio() would take the stamp for private data, and pin @to for it. */
	int result = migrate_folio(mapping, to, from, mode);

	if (!result)
		WRITE_ONCE(to->private, stamp);
	clear_highpage(result ? &to->page : &from->page);
	return result;
}

const struct address_space_operations zia_aops = {
	.read_folio = zia_read_folio,
	.readahead = zia_readahead,
	.writepages = zia_writepages,
	.dirty_folio = filemap_dirty_folio,
	.free_folio = zia_free_folio,
	.migrate_folio = zia_migrate_folio,
};
