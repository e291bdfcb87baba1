// SPDX-License-Identifier: GPL-2.0-only

#include <linux/fs.h>
#include <linux/falloc.h>
#include <linux/highmem.h>
#include <linux/sched/signal.h>

#include "base/log.h"
#include "blocks.h"
#include "layout.h"
#include "lower.h"
#include "tagkey.h"
#include "tags.h"

static int report_damage(struct file *lower, pgoff_t index, int err)
{
	if (err != -EBADMSG)
		return err;
	return zia_eio(file_inode(lower), "its contents are damaged at byte %llu",
		       (u64)index * ZIA_BLOCK_SIZE);
}

/*
 * Gives the copies' tags in @found, unless that is NULL. It is a copy that must be checked and
 * decrypted, since whoever can write to the lower file can change its cached pages too.
 */
static int copy_blocks(struct inode *inode, struct file *lower, pgoff_t first, struct bio_vec *vec,
		       unsigned int count, unsigned long wanted, struct zia_tag *found)
{
	loff_t pos = zia_block_offset(zia_inode_set(inode), first);
	struct page *pages[ZIA_READ_BATCH] __uninitialized;
	int got = zia_lower_get_pages(lower, pos, wanted, pages, count);

	for (int i = 0; i < got; i++)
		vec[i].bv_len = zia_block_extent(pages[i], vec[i].bv_len);
	if (found && got > 0)
		zia_tag_copies(zia_tags(inode), first, pages, vec, got, found);
	for (int i = 0; i < got; i++) {
		if (!found)
			copy_highpage(vec[i].bv_page, pages[i]);
		put_page(pages[i]);
	}
	return got;
}

/* The node first: it comes first in the file. */
static int read_checked(struct inode *inode, struct file *lower, pgoff_t first, struct bio_vec *vec,
			unsigned int count, unsigned long wanted)
{
	struct zia_tag expected[ZIA_READ_BATCH] __uninitialized;
	struct zia_tag found[ZIA_READ_BATCH] __uninitialized;
	struct zia_tags *tags = zia_tags(inode);
	pgoff_t sound_end = READ_ONCE(tags->sound_end);
	int copied, good = 0;

	if (first >= sound_end)
		return -EBADMSG;
	count = min(count, sound_end - first);
	copied = zia_tags_get(tags, lower, first, count, expected) ?:
		 copy_blocks(inode, lower, first, vec, count, wanted, found);
	if (copied < 0)
		return copied;
	while (good < copied && zia_tag_equal(&found[good], &expected[good]))
		good++;
	return good ?: -EBADMSG;
}

int zia_blocks_read(struct inode *inode, struct file *lower, pgoff_t first, struct bio_vec *vec,
		    unsigned int count, unsigned long wanted)
{
	const struct zia_set *set = zia_inode_set(inode);
	struct zia_tags *tags = zia_tags(inode);
	int result;

	count = min3(count, ZIA_READ_BATCH, zia_run_end(set, first) - first);
	if (!tags->enabled)
		return copy_blocks(inode, lower, first, vec, count, wanted, NULL);
	result = zia_tag_key_hold(tags);
	if (result)
		return result;
	result = read_checked(inode, lower, first, vec, count, wanted);
	zia_tag_key_release(tags);
	/* A truncation is taking the block away. */
	if (result == -EBADMSG && (loff_t)first * ZIA_BLOCK_SIZE >= i_size_read(inode))
		return -EAGAIN;
	return report_damage(lower, first, result);
}

/* As the lower file system sees it. What it says of a node counts for nothing. */
static long seek_lower(const struct zia_set *set, struct file *lower, pgoff_t index, pgoff_t end,
		       int whence)
{
	while (index < end) {
		loff_t pos = vfs_llseek(lower, zia_block_offset(set, index), whence);

		if (pos < 0)
			return pos != -ENXIO ? pos : whence == SEEK_DATA ? end : index;
		if (whence == SEEK_HOLE)
			pos = round_up(pos, ZIA_BLOCK_SIZE);
		index = zia_block_at(set, pos);
		if (pos >= zia_block_offset(set, index))
			break;
	}
	return min(index, end);
}

/* A hole that has been punched from below must be read, so that it gives an error. */
static long seek_checked(struct inode *inode, struct file *lower, pgoff_t index, pgoff_t end,
			 int whence)
{
	struct zia_tags *tags = zia_tags(inode);
	pgoff_t sound = clamp(tags->sound_end, min(index, end), end);

	for (;; index++) {
		long found = seek_lower(zia_inode_set(inode), lower, index, sound, whence), tagged;

		if (found < 0)
			return found;
		if (whence == SEEK_DATA)
			return zia_tags_next(tags, lower, index, found);
		if (found == sound)
			return end;
		tagged = zia_tags_next(tags, lower, found, found + 1);
		if (tagged != found)
			return tagged < 0 ? tagged : found;
		index = found;
		cond_resched();
	}
}

long zia_block_seek(struct inode *inode, struct file *lower, pgoff_t index, int whence)
{
	pgoff_t end = DIV_ROUND_UP(i_size_read(inode), ZIA_BLOCK_SIZE);
	struct zia_tags *tags = zia_tags(inode);
	long found;

	if (!tags->enabled)
		return seek_lower(zia_inode_set(inode), lower, index, end, whence);
	found = zia_tag_key_hold(tags);
	if (found)
		return found;
	found = seek_checked(inode, lower, index, end, whence);
	zia_tag_key_release(tags);
	return found < 0 ? report_damage(lower, index, found) : found;
}

int zia_blocks_write(struct zia_tags *tags, const struct zia_set *set, struct file *lower,
		     const struct zia_run *run, unsigned int *written)
{
	loff_t start = zia_block_offset(set, run->first), pos = start;
	int err = tags->enabled ? zia_tags_prepare(tags, lower, run->first, true) : 0;
	pgoff_t index = run->first;

	err = err ? report_damage(lower, index, err) :
		    zia_lower_write(lower, run->vec, run->count, &pos);
	*written = err ? min_t(loff_t, (pos - start) / ZIA_BLOCK_SIZE, run->blocks - 1) :
			 run->blocks;
	if (!tags->enabled)
		return err;
	for (const struct bio_vec *vec = run->vec; vec < run->vec + *written; vec++, index++)
		zia_tags_set(tags, index, zia_tag_block(tags, index, vec->bv_page, vec->bv_len));
	/* The lower file has taken a part of the next block. */
	if (err && pos > zia_block_offset(set, index))
		zia_blocks_retag(tags, set, lower, index, index + 1, false);
	return err;
}

/* From the back, in pieces, so as to spare each node that also has blocks past the end. */
static int punch_lower(const struct zia_set *set, struct file *lower, pgoff_t first, pgoff_t end)
{
	int err = 0;

	while (!err && end > first) {
		struct zia_subtree across = zia_subtree_across(end);
		bool splits = zia_has_tags(set) && across.height;
		pgoff_t start = splits ? max(across.first, first) : first;
		loff_t pos = zia_range_offset(set, start, end);

		err = zia_lower_fallocate(lower, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, pos,
					  zia_block_offset(set, end - 1) + ZIA_BLOCK_SIZE - pos);
		end = start;
	}
	return err;
}

static int prepare_range(struct zia_tags *tags, struct file *lower, pgoff_t first, pgoff_t end)
{
	return report_damage(lower, first, zia_tags_prepare_range(tags, lower, first, end, false));
}

int zia_blocks_prepare_cut(struct inode *inode, struct file *lower, pgoff_t first)
{
	return prepare_range(zia_tags(inode), lower, first, ZIA_NO_END);
}

int zia_blocks_punch(struct inode *inode, struct file *lower, pgoff_t first, pgoff_t end)
{
	const struct zia_set *set = zia_inode_set(inode);
	struct zia_tags *tags = zia_tags(inode);
	int err = prepare_range(tags, lower, first, end);

	if (err)
		return err;
	err = punch_lower(set, lower, first, end);
	if (err)
		zia_blocks_retag(tags, set, lower, first, end, false);
	else
		zia_tags_clear(tags, first, end);
	return err;
}

struct scan {
	struct zia_tags *tags;
	const struct zia_set *set;
	struct file *lower;
	loff_t size;
	pgoff_t end;
};

/* @count is how many in a row will follow. */
static int retag_block(const struct scan *scan, pgoff_t index, unsigned long count)
{
	unsigned int size = min(scan->size - (loff_t)index * ZIA_BLOCK_SIZE, ZIA_BLOCK_SIZE);
	int err = zia_tags_prepare(scan->tags, scan->lower, index, false);
	struct page *block;

	if (err)
		return err;
	block = zia_lower_get_page(scan->lower, zia_block_offset(scan->set, index), count);
	if (IS_ERR(block))
		return PTR_ERR(block);
	zia_tags_set(scan->tags, index, zia_tag_block(scan->tags, index, block, size));
	put_page(block);
	cond_resched();
	return fatal_signal_pending(current) && count > 1 ? -EINTR : 0;
}

/* A node with only holes below it gets its first block tagged, so that it too is written again. */
static int retag_data(const struct scan *scan, loff_t pos)
{
	int err = 0;

	while (!err && (pos = vfs_llseek(scan->lower, pos, SEEK_DATA)) >= 0) {
		pgoff_t index = zia_block_at(scan->set, pos), end;

		if (index >= scan->end)
			return 0;
		pos = vfs_llseek(scan->lower, pos, SEEK_HOLE);
		if (pos < 0)
			break;
		pos = round_up(pos, ZIA_BLOCK_SIZE);
		end = min(zia_block_at(scan->set, pos - 1) + 1, scan->end);
		for (; !err && index < end; index++)
			err = retag_block(scan, index, end - index);
	}
	return err ?: pos == -ENXIO ? 0 : pos;
}

int zia_blocks_retag(struct zia_tags *tags, const struct zia_set *set, struct file *lower,
		     pgoff_t first, pgoff_t end, bool torn)
{
	loff_t size = zia_contents_size(set, i_size_read(file_inode(lower)));
	pgoff_t blocks = DIV_ROUND_UP(size, ZIA_BLOCK_SIZE);
	const struct scan scan = { tags, set, lower, size, min(end, blocks) };
	int err;

	if (!tags->enabled)
		return 0;
	err = zia_tags_prepare_range(tags, lower, first, end, torn);
	if (!err) {
		zia_tags_clear(tags, first, end);
		err = retag_data(&scan, zia_range_offset(set, first, end));
	}
	if (err)
		tags->unsealable = true;
	return report_damage(lower, first, err);
}
