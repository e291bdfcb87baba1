// SPDX-License-Identifier: GPL-2.0-only

#include <linux/backing-dev.h>

#include "base/compat.h"
#include "base/inode.h"
#include "base/internals.h"
#include "lower/layout.h"
#include "lower/lower.h"
#include "range.h"

static bool is_settled(struct address_space *lower)
{
	return !mapping_tagged(lower, PAGECACHE_TAG_DIRTY) &&
	       !mapping_tagged(lower, PAGECACHE_TAG_WRITEBACK) &&
	       !filemap_check_wb_err(lower, filemap_sample_wb_err(lower));
}

bool zia_marker_is_missing(const struct inode *inode)
{
	return !READ_ONCE(zia_inode(inode)->cache.marker) &&
	       mapping_can_writeback(zia_lower_inode(inode)->i_mapping);
}

int zia_marker_add(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	struct address_space *lower = zia_lower_inode(inode)->i_mapping;
	struct address_space *mapping = inode->i_mapping;
	struct folio *marker;
	int err;

	lockdep_assert_held(&cache->header_lock);
	if (!zia_marker_is_missing(inode))
		return 0;
	/* Not movable: our reference keeps it from reclaim, and so from migration. */
	marker = filemap_alloc_folio(GFP_KERNEL, 0, NULL);
	if (!marker)
		return -ENOMEM;
	err = filemap_add_folio(mapping, marker, zia_marker_index(inode), GFP_KERNEL);
	if (err) {
		folio_put(marker);
		return err;
	}
	marker->private = ZIA_MARKER;
	scoped_guard(spinlock, &inode->i_lock)
		cache->lower_errors = filemap_sample_wb_err(lower);
	zia_folio_tag_dirty(marker);
	folio_unlock(marker);
	WRITE_ONCE(cache->marker, marker);
	return 0;
}

int zia_marker_open(struct file *file)
{
	bool may_map_to_write = (file->f_flags & O_ACCMODE) == O_RDWR;
	struct inode *inode = file_inode(file);

	if (!may_map_to_write && is_settled(zia_lower_inode(inode)->i_mapping))
		return 0;
	return zia_marker_add(inode);
}

void zia_marker_remove(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	struct folio *marker = cache->marker;

	lockdep_assert_held(&cache->header_lock);
	if (!marker)
		return;
	WRITE_ONCE(cache->marker, NULL);
	folio_lock(marker);
	generic_error_remove_folio(inode->i_mapping, marker);
	folio_unlock(marker);
	folio_put(marker);
}

unsigned long zia_cached_pages(struct inode *inode)
{
	struct address_space *mapping = inode->i_mapping;
	unsigned long pages;

	xa_lock_irq(&mapping->i_pages);
	pages = mapping->nrpages - !!xa_load(&mapping->i_pages, zia_marker_index(inode));
	xa_unlock_irq(&mapping->i_pages);
	return pages;
}

void zia_range_sync(struct inode *inode, loff_t start, loff_t last)
{
	struct address_space *lower = zia_lower_inode(inode)->i_mapping;
	const struct zia_set *set = zia_inode_set(inode);
	loff_t max = inode->i_sb->s_maxbytes - 1;

	filemap_write_and_wait_range(lower, zia_block_offset(set, min(start, max) / ZIA_BLOCK_SIZE),
				     zia_lower_length(set, min(last, max) + 1) - 1);
	filemap_write_and_wait_range(lower, 0, ZIA_HEADER_SIZE - 1);
	zia_lower_pass_errors(inode);
}
