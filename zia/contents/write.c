// SPDX-License-Identifier: GPL-2.0-only
/*
 * A write goes through to the lower cache before it returns. So it meets a full
 * disk itself, and sets the times itself, and the pages that it leaves are clean.
 */

#include <linux/highmem.h>
#include <linux/sched/signal.h>
#include <linux/uio.h>

#include "base/compat.h"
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
#include "resize.h"

/* A fault may wait for a token. For this much of the buffer, that happens before i_rwsem. */
#define PREFAULT	SZ_2M

/* Copies into a locked folio, and stages it. Returns how much, or 0 after a fault. */
static ssize_t copy_and_stage(struct folio *folio, size_t offset, size_t len, struct iov_iter *from)
{
	struct zia_inode_cache *cache = &zia_inode(folio->mapping->host)->cache;
	loff_t start = folio_pos(folio) + offset;
	struct page *block = zia_block_alloc();
	ssize_t copied = zia_cipher_hold(cache);

	if (copied)
		goto free_block;
	copied = copy_folio_from_iter_atomic(folio, offset, len, from);
	if (!folio_test_uptodate(folio)) {
		if (copied < len) {
			iov_iter_revert(from, copied);
			copied = 0;
		}
		folio_zero_segment(folio, copied, PAGE_SIZE);
		if (copied)
			zia_folio_publish(folio);
	}
	if (copied) {
		zia_folio_touch(folio);
		if (start + copied > cache->end)
			WRITE_ONCE(cache->end, start + copied);
		return zia_folio_stage(folio, block, ZIA_FROM_WRITE) ?: copied;
	}
	zia_cipher_release(cache);
free_block:
	zia_block_free(block);
	return copied;
}

static ssize_t stage_block(struct inode *inode, struct file *lower, loff_t pos,
			   struct iov_iter *from, bool uncached)
{
	size_t offset = pos % PAGE_SIZE, len = min(PAGE_SIZE - offset, iov_iter_count(from));
	struct address_space *mapping = inode->i_mapping;
	struct folio *folio;
	ssize_t result = 0;

	folio = __filemap_get_folio(mapping, pos / PAGE_SIZE, FGP_LOCK | FGP_CREAT,
				    mapping_gfp_mask(mapping));
	if (IS_ERR(folio))
		return PTR_ERR(folio);
	if (!folio_test_uptodate(folio) && (offset || len < zia_folio_size(folio)))
		result = zia_folio_fill(folio, lower, 1);
	if (!result)
		result = copy_and_stage(folio, offset, len, from);
	folio_unlock(folio);
	if (uncached)
		zia_folio_put_and_drop(folio);
	else
		folio_put(folio);

	if (!result && fault_in_iov_iter_readable(from, len) == len)
		return -EFAULT;
	return result;
}

/* Takes back blocks that the lower file has refused, unless a mapping has written to them too. */
static void revoke_blocks(struct inode *inode, pgoff_t first, pgoff_t last)
{
	for (pgoff_t index = first; index <= last; index++) {
		struct folio *folio = filemap_lock_folio(inode->i_mapping, index);

		if (IS_ERR(folio)) {
			zia_staged_revoke(inode, index);
			continue;
		}
		if (!folio_test_dirty(folio) && zia_staged_revoke(inode, index))
			generic_error_remove_folio(inode->i_mapping, folio);
		folio_unlock(folio);
		folio_put(folio);
	}
}

/* If this fails too, the file has a tail that nobody was promised. */
static void cut_lower(struct inode *inode, struct file *lower, loff_t reached, loff_t size)
{
	const struct zia_set *set = zia_inode_set(inode);
	loff_t length = zia_lower_length(set, size);
	/* The block that the size ends in keeps its tag, unless the write began in it. */
	pgoff_t first = reached / PAGE_SIZE == size / PAGE_SIZE ? size / PAGE_SIZE :
								  DIV_ROUND_UP(size, PAGE_SIZE);

	if (i_size_read(file_inode(lower)) > length && !zia_mark(inode, lower, first, ZIA_NO_END) &&
	    !zia_lower_truncate(lower, length))
		zia_blocks_retag(zia_tags(inode), set, lower, first, ZIA_NO_END, false);
}

/* Of the bytes from @start to @end, only those before @reached are written. */
static void roll_back(struct inode *inode, struct file *lower, loff_t start, loff_t reached,
		      loff_t end)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	loff_t size = max(inode->i_size, reached > start ? reached : 0);

	mutex_lock(&cache->lower_lock);
	if (cache->end > size)
		cut_lower(inode, lower, reached, size);
	filemap_invalidate_lock(inode->i_mapping);
	revoke_blocks(inode, reached / PAGE_SIZE, (end - 1) / PAGE_SIZE);
	filemap_invalidate_unlock(inode->i_mapping);
	if (cache->end > size)
		zia_cut_cache(inode, size);
	zia_lower_modified(inode);
	mutex_unlock(&cache->lower_lock);
}

/*
 * An append that just completes a unit should make the lower file shorter. That
 * is dear, and the next append makes it needless, so it is left to writeback.
 * Until then the lower length stands for the size before.
 */
static void grow_file(struct inode *inode, struct file *lower)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	loff_t length = zia_lower_length(zia_inode_set(inode), cache->end);
	bool overlong = i_size_read(file_inode(lower)) > length;

	i_size_write(inode, cache->end);
	WRITE_ONCE(cache->overlong, overlong);
	if (overlong)
		mark_inode_dirty(inode);
}

/* Writes the staged bytes from @start to *@end. A failure moves *@end back to what is written. */
static int commit_batch(struct inode *inode, struct file *lower, loff_t start, loff_t *end)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	pgoff_t index = start / PAGE_SIZE, last = (*end - 1) / PAGE_SIZE;
	loff_t reached;
	int err;

	mutex_lock(&cache->lower_lock);
	err = zia_staged_flush(inode, lower, &index, last);
	if (!err) {
		if (*end > inode->i_size)
			grow_file(inode, lower);
		/* Writeback may have taken the blocks first, and it leaves the times alone. */
		file_start_write(lower);
		file_update_time(lower);
		file_end_write(lower);
		zia_lower_modified(inode);
	}
	mutex_unlock(&cache->lower_lock);
	if (!err)
		return 0;

	reached = max_t(loff_t, start, (loff_t)index * PAGE_SIZE);
	roll_back(inode, lower, start, reached, *end);
	*end = reached;
	return err;
}

static size_t write_batch(struct inode *inode, struct file *lower, loff_t start,
			  struct iov_iter *from, bool uncached, int *err)
{
	loff_t limit = round_down(start, PAGE_SIZE) + ZIA_STAGE_BATCH * PAGE_SIZE;
	loff_t staged = start, written;

	while (!*err && staged < limit && iov_iter_count(from)) {
		ssize_t copied = stage_block(inode, lower, staged, from, uncached);

		if (copied < 0)
			*err = copied;
		else
			staged += copied;
	}
	if (staged == start)
		return 0;
	written = staged;
	*err = commit_batch(inode, lower, start, &written) ?: *err;
	iov_iter_revert(from, staged - written);
	return written - start;
}

size_t zia_write_locked(struct file *file, loff_t pos, struct iov_iter *from, bool uncached,
			int *err)
{
	struct inode *inode = file_inode(file);
	struct file *lower = file->private_data;
	size_t done = 0;

	*err = pos > inode->i_size ? zia_clear_tail(inode, lower) : 0;
	while (!*err) {
		*err = zia_cipher_load(inode);
		done += write_batch(inode, lower, pos + done, from, uncached, err);
		if (*err || !iov_iter_count(from))
			break;
		cond_resched();
		*err = fatal_signal_pending(current) ? -EINTR : zia_gate_check_file(file);
	}
	return done;
}

static int prepare_write(struct kiocb *iocb, struct iov_iter *from)
{
	struct file *file = iocb->ki_filp;
	ssize_t count = zia_gate_check_file(file) ?: generic_write_checks(iocb, from);

	if (count <= 0)
		return count;
	if (unlikely(IS_IMMUTABLE(file_inode(file))))
		return -EPERM;
	return file_remove_privs(file) ?: zia_header_ensure(file_inode(file), file->private_data);
}

size_t zia_write(struct kiocb *iocb, struct iov_iter *from, int *err)
{
	struct file *file = iocb->ki_filp;
	struct inode *inode = file_inode(file);
	size_t done = 0;

	*err = iocb->ki_flags & IOCB_NOWAIT ? -EAGAIN : zia_gate_check_file(file);
	if (*err)
		return 0;
	fault_in_iov_iter_readable(from, PREFAULT);

	inode_lock(inode);
	*err = prepare_write(iocb, from);
	if (!*err && iov_iter_count(from))
		done = zia_write_locked(file, iocb->ki_pos, from, zia_is_uncached(iocb), err);
	inode_unlock(inode);
	iocb->ki_pos += done;
	return done;
}

ssize_t zia_write_sync(struct kiocb *iocb, ssize_t count, errseq_t since)
{
	struct address_space *mapping = iocb->ki_filp->f_mapping;
	int err = 0;

	if (iocb->ki_flags & IOCB_DIRECT) {
		zia_range_sync(mapping->host, iocb->ki_pos - count, iocb->ki_pos - 1);
		err = filemap_check_wb_err(mapping, since);
	}
	/* So that the next write does not fail for this one's sake. */
	if (err)
		return file_check_and_advance_wb_err(iocb->ki_filp) ?: err;
	return generic_write_sync(iocb, count);
}
