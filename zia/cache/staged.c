// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bvec.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>

#include "base/inode.h"
#include "lower/lower.h"
#include "staged.h"

/* A staged page's private word is its size, and this. It changes under the xarray's lock. */
#define ONLY_COPY	(2UL * ZIA_BLOCK_SIZE)

#define MAX_SPARE	(4 * ZIA_STAGE_BATCH)

/* Spare blocks save a write the zeroing of a new page, and help writeback when memory is short. */
static DEFINE_SPINLOCK(spare_lock);
static struct page *spare[MAX_SPARE];
static unsigned int spare_count;

/* Consecutive blocks, each with a reference, and after them the filler if they end the file. */
struct run {
	pgoff_t first;
	unsigned int blocks, count;
	struct bio_vec vec[ZIA_STAGE_BATCH + 1];
};

struct page *zia_block_alloc(void)
{
	struct page *block = NULL;

	spin_lock(&spare_lock);
	if (spare_count)
		block = spare[--spare_count];
	spin_unlock(&spare_lock);
	return block ?: alloc_page(GFP_NOFS | __GFP_NOFAIL);
}

void zia_block_free(struct page *block)
{
	bool kept;

	spin_lock(&spare_lock);
	kept = spare_count < MAX_SPARE && page_ref_count(block) == 1;
	if (kept)
		spare[spare_count++] = block;
	spin_unlock(&spare_lock);
	if (!kept)
		put_page(block);
}

void zia_blocks_exit(void)
{
	while (spare_count)
		put_page(spare[--spare_count]);
}

static struct xarray *staged_of(struct inode *inode)
{
	return &zia_inode(inode)->cache.staged;
}

static unsigned int size_of(const struct page *block)
{
	return page_private(block) & ~ONLY_COPY;
}

void zia_staged_add(struct inode *inode, pgoff_t index, struct page *block, unsigned int size,
		    enum zia_origin origin)
{
	struct xarray *staged = staged_of(inode);
	struct page *old;

	set_page_private(block, size | (origin == ZIA_FROM_MAPPING ? ONLY_COPY : 0));
	xa_lock(staged);
	old = __xa_store(staged, index, block, GFP_NOFS | __GFP_NOFAIL);
	if (old)
		set_page_private(block, page_private(block) | (page_private(old) & ONLY_COPY));
	xa_unlock(staged);
	if (old)
		zia_block_free(old);
}

struct page *zia_staged_get(struct inode *inode, pgoff_t index, unsigned int *size)
{
	struct xarray *staged = staged_of(inode);
	struct page *block;

	xa_lock(staged);
	block = xa_load(staged, index);
	if (block) {
		get_page(block);
		*size = size_of(block);
	}
	xa_unlock(staged);
	return block;
}

static bool gather_run(struct inode *inode, struct run *run, pgoff_t last)
{
	struct xarray *staged = staged_of(inode);
	unsigned int size, filler;
	struct page *block;

	run->blocks = 0;
	xa_lock(staged);
	block = xa_find(staged, &run->first, last, XA_PRESENT);
	for (size = 0; block; block = xa_load(staged, run->first + run->blocks)) {
		size = size_of(block);
		get_page(block);
		bvec_set_page(&run->vec[run->blocks++], block, round_up(size, ZIA_UNIT_SIZE), 0);
		if (size < ZIA_BLOCK_SIZE || run->blocks == ZIA_STAGE_BATCH ||
		    run->first + run->blocks > last)
			break;
	}
	xa_unlock(staged);

	/* If the file has grown since the block was staged, the filler's place holds data. */
	run->count = run->blocks;
	filler = size % ZIA_UNIT_SIZE;
	if (filler && (loff_t)(run->first + run->blocks - 1) * ZIA_BLOCK_SIZE + size >=
		      READ_ONCE(zia_inode(inode)->cache.end))
		bvec_set_page(&run->vec[run->count++], ZERO_PAGE(0), filler, 0);
	return run->blocks;
}

/* Unstages the first @written blocks, but not any that has been staged again. */
static void unstage_run(struct inode *inode, struct run *run, unsigned int written)
{
	for (unsigned int i = 0; i < run->blocks; i++) {
		struct page *block = run->vec[i].bv_page;

		if (i < written &&
		    xa_cmpxchg(staged_of(inode), run->first + i, block, NULL, 0) == block)
			put_page(block);
		zia_block_free(block);
	}
	run->first += written;
}

int zia_staged_flush(struct inode *inode, struct file *lower, pgoff_t *first, pgoff_t last)
{
	struct run run __uninitialized;
	int err = 0;

	lockdep_assert_held(&zia_inode(inode)->cache.lower_lock);
	run.first = *first;
	while (!err && run.first <= last && gather_run(inode, &run, last)) {
		loff_t start = zia_block_offset(run.first), pos = start;
		unsigned int written = run.blocks;

		err = zia_lower_write(lower, run.vec, run.count, &pos);
		if (err)
			written = min_t(loff_t, (pos - start) / ZIA_BLOCK_SIZE, written - 1);
		unstage_run(inode, &run, written);
	}
	*first = run.first;
	return err;
}

bool zia_staged_revoke(struct inode *inode, pgoff_t index)
{
	struct xarray *staged = staged_of(inode);
	struct page *block;
	bool revoked;

	xa_lock(staged);
	block = xa_load(staged, index);
	revoked = block && !(page_private(block) & ONLY_COPY);
	if (revoked)
		__xa_erase(staged, index);
	xa_unlock(staged);
	if (revoked)
		zia_block_free(block);
	return revoked;
}

void zia_staged_discard(struct inode *inode, pgoff_t first, pgoff_t last)
{
	struct xarray *staged = staged_of(inode);
	unsigned long index;
	struct page *block;

	xa_for_each_range(staged, index, block, first, last) {
		block = xa_erase(staged, index);
		if (block)
			zia_block_free(block);
	}
}

void zia_staged_truncate(struct inode *inode, loff_t size)
{
	struct xarray *staged = staged_of(inode);
	unsigned int tail = size % ZIA_BLOCK_SIZE;
	struct page *block;

	zia_staged_discard(inode, DIV_ROUND_UP(size, ZIA_BLOCK_SIZE), ULONG_MAX);
	xa_lock(staged);
	block = xa_load(staged, size / ZIA_BLOCK_SIZE);
	if (block && size_of(block) > tail)
		set_page_private(block, tail | (page_private(block) & ONLY_COPY));
	xa_unlock(staged);
}

/* The data goes first, or a crash could leave the new length with zeros under it. */
static int trim_lower(struct zia_inode_cache *cache, struct file *lower)
{
	loff_t length = zia_lower_length(READ_ONCE(cache->end));
	int err = 0;

	if (cache->overlong && i_size_read(file_inode(lower)) > length)
		err = filemap_write_and_wait(lower->f_mapping) ?: zia_lower_truncate(lower, length);
	if (!err)
		WRITE_ONCE(cache->overlong, false);
	return err;
}

/* The lower file system must not wait for the writeback that this may be part of. */
static int flush_late(struct inode *inode)
{
	unsigned int flags = memalloc_flags_save(PF_LOCAL_THROTTLE | PF_MEMALLOC_NOIO);
	const struct cred *caller = override_creds(zia_mount(inode->i_sb)->cred);
	struct file *lower = zia_lower_open(inode, O_RDWR);
	int err = PTR_ERR_OR_ZERO(lower);
	pgoff_t first = 0;

	if (!err) {
		/* Btrfs and tmpfs ignore this, so the caller restores the mtime too. */
		lower->f_mode |= FMODE_NOCMTIME;
		err = zia_staged_flush(inode, lower, &first, ULONG_MAX) ?:
		      trim_lower(&zia_inode(inode)->cache, lower);
		zia_lower_close(lower);
	}
	revert_creds(caller);
	memalloc_flags_restore(flags);
	return err;
}

int zia_staged_save(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	struct timespec64 mtime;
	int err = 0;

	mutex_lock(&cache->lower_lock);
	mtime = inode_get_mtime(zia_lower_inode(inode));
	if (!xa_empty(&cache->staged) || cache->overlong)
		err = flush_late(inode);
	zia_lower_sync_times(inode, mtime);
	mutex_unlock(&cache->lower_lock);
	if (err)
		mark_inode_dirty(inode);
	return err;
}
