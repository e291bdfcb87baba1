// SPDX-License-Identifier: GPL-2.0-only

#include <linux/fs.h>
#include <linux/falloc.h>
#include <linux/highmem.h>
#include <linux/uio.h>

#include "cache/cipher.h"
#include "cache/fill.h"
#include "cache/folio.h"
#include "cache/gate.h"
#include "cache/range.h"
#include "file.h"
#include "header.h"
#include "lower/blocks.h"
#include "lower/layout.h"
#include "lower/lower.h"
#include "lower/mark.h"
#include "lower/tagkey.h"
#include "lower/tags.h"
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

static int set_length(struct inode *inode, struct file *lower, loff_t size)
{
	loff_t old = inode->i_size;
	int err;

	/* Readers look at the size once they have a page, so none sees what is half cut off. */
	i_size_write(inode, min(old, size));
	err = zia_lower_truncate(lower, size ? zia_lower_length(zia_inode_set(inode), size) : 0);
	if (err) {
		i_size_write(inode, old);
	} else {
		zia_cut_cache(inode, size);
		zia_lower_modified(inode);
	}
	return err;
}

/* The block that a new size ends in will need a new tag. Until then it is read from the stage. */
static int stage_cut_block(struct inode *inode, struct file *lower, pgoff_t index)
{
	unsigned int size = min(inode->i_size - (loff_t)index * PAGE_SIZE, ZIA_BLOCK_SIZE);
	struct bio_vec block;
	int got;

	if (xa_load(&zia_inode(inode)->cache.staged, index))
		return 0;
	bvec_set_page(&block, zia_block_alloc(), size, 0);
	got = zia_blocks_read(inode, lower, index, &block, 1, 1);
	if (got < 0 || !block.bv_len) {
		zia_block_free(block.bv_page);
		return min(got, 0);
	}
	memzero_page(block.bv_page, block.bv_len, PAGE_SIZE - block.bv_len);
	zia_staged_offer(inode, index, block.bv_page, size);
	/* Waits for the readers that have gone past the stage. */
	filemap_invalidate_lock(inode->i_mapping);
	filemap_invalidate_unlock(inode->i_mapping);
	return 0;
}

static int shrink_tagged(struct inode *inode, struct file *lower, loff_t size)
{
	pgoff_t last = size / PAGE_SIZE, end = DIV_ROUND_UP(size, PAGE_SIZE);
	int err;

	err = zia_mark(inode, lower, last, ZIA_NO_END) ?:
	      zia_blocks_prepare_cut(inode, lower, end) ?:
	      (last < end ? stage_cut_block(inode, lower, last) : 0) ?:
	      set_length(inode, lower, size);
	if (err)
		return err;
	zia_tags_clear(zia_tags(inode), end, ZIA_NO_END);
	/* If this fails, writeback tries again. */
	zia_staged_flush(inode, lower, &last, end - 1);
	return 0;
}

/* A file whose length is damaged can be cut back to what is sound, and is then whole again. */
static int set_tagged_size(struct inode *inode, struct file *lower, loff_t size)
{
	struct zia_tags *tags = zia_tags(inode);
	pgoff_t sound_end = tags->sound_end;
	int err;

	if (size >= inode->i_size)
		return zia_mark(inode, lower, size / PAGE_SIZE, ZIA_NO_END) ?:
		       set_length(inode, lower, size);
	if (DIV_ROUND_UP(size, PAGE_SIZE) <= sound_end)
		WRITE_ONCE(tags->sound_end, ZIA_NO_END);
	err = shrink_tagged(inode, lower, size);
	if (err)
		WRITE_ONCE(tags->sound_end, sound_end);
	return err;
}

static int set_size(struct inode *inode, struct file *lower, loff_t size)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err = size && cache->tags.enabled ? zia_cipher_load(inode) : 0;

	guard(mutex)(&cache->lower_lock);
	if (!size || !cache->tags.enabled)
		return set_length(inode, lower, size);
	err = err ?: zia_tag_key_hold(&cache->tags);
	if (err)
		return err;
	err = set_tagged_size(inode, lower, size);
	zia_tag_key_release(&cache->tags);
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
	if (!err)
		zia_header_forget(inode);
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

static int punch_locked(struct inode *inode, struct file *lower, loff_t start, loff_t end)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	pgoff_t first = start / PAGE_SIZE, last = end / PAGE_SIZE - 1;
	struct address_space *mapping = inode->i_mapping;
	int err = zia_mark(inode, lower, first, last + 1);

	if (err)
		return err;
	/* Readers get zeros meanwhile: a block that is partly zeroed would decrypt to noise. */
	filemap_invalidate_lock(mapping);
	cache->punch_start = first;
	cache->punch_end = last + 1;
	filemap_invalidate_unlock(mapping);

	err = zia_blocks_punch(inode, lower, first, last + 1);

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

static int punch_blocks(struct inode *inode, struct file *lower, loff_t start, loff_t end)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err = zia_cipher_load(inode) ?: zia_tag_key_hold(&cache->tags);

	if (err)
		return err;
	scoped_guard(mutex, &cache->lower_lock)
		err = punch_locked(inode, lower, start, end);
	zia_tag_key_release(&cache->tags);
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
	const struct zia_set *set = zia_inode_set(inode);
	loff_t pos = zia_range_offset(set, start / PAGE_SIZE, ZIA_NO_END);
	int err;

	mutex_lock(&cache->lower_lock);
	err = zia_lower_fallocate(lower, FALLOC_FL_KEEP_SIZE, pos,
				  zia_lower_length(set, end) - pos);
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
