// SPDX-License-Identifier: GPL-2.0-only

#include <linux/fs.h>
#include <linux/falloc.h>
#include <linux/highmem.h>
#include <linux/uio.h>

#include "cache/cipher.h"
#include "cache/folio.h"
#include "cache/gate.h"
#include "cache/range.h"
#include "file.h"
#include "header.h"
#include "lower/lower.h"
#include "resize.h"

static void clear_cached_tail(struct inode *inode)
{
	struct folio *folio = filemap_lock_folio(inode->i_mapping, inode->i_size / PAGE_SIZE);

	if (IS_ERR(folio))
		return;
	folio_zero_segment(folio, inode->i_size % PAGE_SIZE, PAGE_SIZE);
	folio_unlock(folio);
	folio_put(folio);
}

static int stage_tail(struct folio *folio)
{
	struct zia_inode_cache *cache = &zia_inode(folio->mapping->host)->cache;
	struct page *block;
	int err;

	/* A hole can stay one, unless its filler reaches into the next block. */
	if (!folio_test_checked(folio) && zia_folio_size(folio) < PAGE_SIZE - ZIA_UNIT_SIZE)
		return 0;
	block = zia_block_alloc();
	err = zia_cipher_hold(cache);
	if (!err)
		return zia_folio_stage(folio, block, ZIA_FROM_WRITE);
	zia_block_free(block);
	return err;
}

int zia_clear_tail(struct inode *inode, struct file *lower)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	pgoff_t index = inode->i_size / PAGE_SIZE, first = index;
	struct folio *folio;
	int err;

	clear_cached_tail(inode);
	if (!(inode->i_size % ZIA_UNIT_SIZE))
		return 0;
	err = zia_cipher_load(inode);
	if (err)
		return err;
	folio = zia_folio_get(inode, lower, index);
	if (IS_ERR(folio))
		return PTR_ERR(folio);
	err = stage_tail(folio);
	folio_unlock(folio);
	if (zia_is_undelayed(inode->i_sb))
		zia_folio_put_and_drop(folio);
	else
		folio_put(folio);
	if (err)
		return err;

	mutex_lock(&cache->lower_lock);
	err = zia_staged_flush(inode, lower, &first, index);
	if (err)
		zia_staged_revoke(inode, index);
	mutex_unlock(&cache->lower_lock);
	return err;
}

void zia_cut_cache(struct inode *inode, loff_t size)
{
	lockdep_assert_held_write(&inode->i_rwsem);
	filemap_invalidate_lock(inode->i_mapping);
	WRITE_ONCE(zia_inode(inode)->cache.end, size);
	i_size_write(inode, size);
	/* As truncate_pagecache(), which would take the marker too. */
	unmap_mapping_range(inode->i_mapping, round_up(size, PAGE_SIZE), 0, true);
	truncate_inode_pages_range(inode->i_mapping, size,
				   (loff_t)zia_marker_index(inode) * PAGE_SIZE - 1);
	unmap_mapping_range(inode->i_mapping, round_up(size, PAGE_SIZE), 0, true);
	zia_staged_truncate(inode, size);
	filemap_invalidate_unlock(inode->i_mapping);
}

static int set_size(struct inode *inode, struct file *lower, loff_t size)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	loff_t old = inode->i_size;
	int err;

	mutex_lock(&cache->lower_lock);
	/* Readers look at the size once they have a page, so none sees what is half cut off. */
	i_size_write(inode, min(old, size));
	err = zia_lower_truncate(lower, size ? zia_lower_length(size) : 0);
	if (err) {
		i_size_write(inode, old);
	} else {
		zia_cut_cache(inode, size);
		zia_lower_modified(inode);
	}
	mutex_unlock(&cache->lower_lock);
	return err;
}

/* Needs no key, so a file with a damaged header can be overwritten. */
static int empty_file(struct inode *inode, struct file *lower)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err;

	if (mutex_lock_killable(&cache->header_lock))
		return -EINTR;
	err = set_size(inode, lower, 0);
	if (!err) {
		guard(mutex)(&cache->load_lock);

		cache->has_header = false;
		zia_cipher_free(cache);
	}
	mutex_unlock(&cache->header_lock);
	return err;
}

static int resize_file(struct inode *inode, struct file *lower, loff_t size)
{
	int err;

	if (!size)
		return empty_file(inode, lower);
	err = zia_header_ensure(inode, lower);
	if (err)
		return err;
	if (size > inode->i_size)
		return zia_clear_tail(inode, lower) ?: set_size(inode, lower, size);

	err = set_size(inode, lower, size);
	/* This only keeps the bytes that were cut off from resting on the disk, so it may fail. */
	if (!err)
		zia_clear_tail(inode, lower);
	return err;
}

int zia_contents_truncate(struct inode *inode, const struct iattr *attr)
{
	struct file *lower;
	int err;

	/* ext4 flushes an emptied file at its next close, which should be the caller's. */
	if (attr->ia_valid & ATTR_FILE && attr->ia_file->f_mode & FMODE_WRITE)
		return resize_file(inode, attr->ia_file->private_data, attr->ia_size);
	lower = zia_lower_open(inode, O_RDWR);
	if (IS_ERR(lower))
		return PTR_ERR(lower);
	err = resize_file(inode, lower, attr->ia_size);
	zia_lower_close(lower);
	return err;
}

/* Within one block. */
static int write_zeros(struct file *file, loff_t start, loff_t end)
{
	struct inode *inode = file_inode(file);
	struct iov_iter zeros;
	struct bio_vec vec;
	int err = 0;

	end = min(end, inode->i_size);
	if (start >= end)
		return 0;
	bvec_set_page(&vec, ZERO_PAGE(0), end - start, 0);
	iov_iter_bvec(&zeros, ITER_SOURCE, &vec, 1, end - start);
	zia_write_locked(file, start, &zeros, zia_is_undelayed(inode->i_sb), &err);
	return err;
}

static int punch_blocks(struct inode *inode, struct file *lower, loff_t start, loff_t end)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	pgoff_t first = start / PAGE_SIZE, last = end / PAGE_SIZE - 1;
	struct address_space *mapping = inode->i_mapping;
	int err;

	guard(mutex)(&cache->lower_lock);
	/* Readers get zeros meanwhile: a block that is partly zeroed would decrypt to noise. */
	filemap_invalidate_lock(mapping);
	cache->punch_start = first;
	cache->punch_end = last + 1;
	filemap_invalidate_unlock(mapping);

	err = zia_lower_fallocate(lower, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
				  ZIA_HEADER_SIZE + start, end - start);

	filemap_invalidate_lock(mapping);
	cache->punch_end = 0;
	if (err) {
		invalidate_inode_pages2_range(mapping, first, last);
	} else {
		truncate_pagecache_range(inode, start, end - 1);
		zia_staged_discard(inode, first, last);
		zia_lower_modified(inode);
	}
	filemap_invalidate_unlock(mapping);
	return err;
}

static int punch_range(struct file *file, loff_t start, loff_t end)
{
	loff_t first = round_up(start, PAGE_SIZE), last = round_down(end, PAGE_SIZE);

	if (first > last)
		return write_zeros(file, start, end);
	return (first < last ?
		punch_blocks(file_inode(file), file->private_data, first, last) : 0) ?:
	       write_zeros(file, start, first) ?: write_zeros(file, last, end);
}

/* Space that the lower file has not written reads as zeros, which is a hole here too. */
static int reserve_range(struct inode *inode, struct file *lower, loff_t start, loff_t end)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	loff_t pos = zia_block_offset(start / PAGE_SIZE);
	int err;

	mutex_lock(&cache->lower_lock);
	err = zia_lower_fallocate(lower, FALLOC_FL_KEEP_SIZE, pos, zia_lower_length(end) - pos);
	mutex_unlock(&cache->lower_lock);
	return err;
}

static int fallocate_locked(struct file *file, int mode, loff_t start, loff_t end)
{
	struct inode *inode = file_inode(file);
	struct file *lower = file->private_data;
	bool grows = !(mode & FALLOC_FL_KEEP_SIZE) && end > inode->i_size;
	int err;

	err = zia_gate_check_file(file) ?: (grows ? inode_newsize_ok(inode, end) : 0) ?:
	      file_remove_privs(file) ?: zia_header_ensure(inode, lower);
	if (!err && mode & (FALLOC_FL_PUNCH_HOLE | FALLOC_FL_ZERO_RANGE))
		err = punch_range(file, start, end);
	if (!err && !(mode & FALLOC_FL_PUNCH_HOLE))
		err = reserve_range(inode, lower, start, end);
	return err ?: grows ? resize_file(inode, lower, end) : 0;
}

/* A block's place is its tweak, so ranges cannot be collapsed or inserted. */
long zia_fallocate(struct file *file, int mode, loff_t pos, loff_t len)
{
	struct inode *inode = file_inode(file);
	int err;

	if (mode & ~(FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE | FALLOC_FL_ZERO_RANGE))
		return -EOPNOTSUPP;
	do {
		err = zia_gate_file(zia_inode_set(inode), file);
		if (err)
			return err;
		inode_lock(inode);
		err = fallocate_locked(file, mode, pos, pos + len);
		inode_unlock(inode);
	} while (err == -EAGAIN);
	return err;
}
