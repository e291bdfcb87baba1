// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bvec.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>

#include "base/inode.h"
#include "lower/blocks.h"
#include "lower/layout.h"
#include "lower/lower.h"
#include "lower/mark.h"
#include "lower/tagkey.h"
#include "staged.h"

/* A staged page's private word is its size, and this. It changes under the xarray's lock. */
#define ONLY_COPY	(2UL * ZIA_BLOCK_SIZE)

#define MAX_SPARE	(4 * ZIA_STAGE_BATCH)

/* Spare blocks save a write the zeroing of a new page, and help writeback when memory is short. */
static DEFINE_SPINLOCK(spare_lock);
static struct page *spare[MAX_SPARE];
static unsigned int spare_count;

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

static void count_staged(struct inode *inode, int change)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;

	lockdep_assert_held(&cache->staged.xa_lock);
	/* A reader that finds nothing staged must find it below. Pairs with zia_has_staged(). */
	smp_store_release(&cache->staged_count, cache->staged_count + change);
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
	else
		count_staged(inode, 1);
	xa_unlock(staged);
	if (old)
		zia_block_free(old);
	zia_tag_key_keep(inode);
}

void zia_staged_offer(struct inode *inode, pgoff_t index, struct page *block, unsigned int size)
{
	struct xarray *staged = staged_of(inode);
	bool taken;

	set_page_private(block, size | ONLY_COPY);
	xa_release(staged, index);
	xa_lock(staged);
	taken = !__xa_insert(staged, index, block, GFP_NOFS | __GFP_NOFAIL);
	count_staged(inode, taken);
	xa_unlock(staged);
	if (!taken)
		zia_block_free(block);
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

/* Takes a reference to each block. */
static bool gather_run(struct inode *inode, struct zia_run *run, pgoff_t last)
{
	struct xarray *staged = staged_of(inode);
	unsigned int size, filler;
	struct page *block;

	run->blocks = 0;
	xa_lock(staged);
	block = xa_find(staged, &run->first, last, XA_PRESENT);
	if (block)
		last = min(last, zia_run_end(zia_inode_set(inode), run->first) - 1);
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

/* Not if it has been staged again. Emptying the array would cost each write three allocations. */
static void unstage_block(struct inode *inode, pgoff_t index, struct page *block)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	bool is_spare = index == cache->spare_slot || (index ^ cache->spare_slot) >= XA_CHUNK_SIZE;
	struct xarray *staged = &cache->staged;

	xa_lock(staged);
	if (__xa_cmpxchg(staged, index, block, is_spare ? XA_ZERO_ENTRY : NULL, 0) == block) {
		count_staged(inode, -1);
		put_page(block);
		if (is_spare && index != cache->spare_slot) {
			__xa_cmpxchg(staged, cache->spare_slot, XA_ZERO_ENTRY, NULL, 0);
			cache->spare_slot = index;
		}
	}
	xa_unlock(staged);
}

/* Unstages the first @written blocks. */
static void unstage_run(struct inode *inode, struct zia_run *run, unsigned int written)
{
	for (unsigned int i = 0; i < run->blocks; i++) {
		struct page *block = run->vec[i].bv_page;

		if (i < written)
			unstage_block(inode, run->first + i, block);
		zia_block_free(block);
	}
	run->first += written;
}

int zia_staged_flush(struct inode *inode, struct file *lower, pgoff_t *first, pgoff_t last)
{
	struct bio_vec vec[ZIA_STAGE_BATCH + 1] __uninitialized;
	struct zia_run run = { .first = *first, .vec = vec };
	int err = 0;

	lockdep_assert_held(&zia_inode(inode)->cache.lower_lock);
	while (!err && run.first <= last && gather_run(inode, &run, last)) {
		unsigned int written = 0;

		err = zia_mark(inode, lower, run.first, run.first + run.blocks) ?:
		      zia_blocks_write(zia_tags(inode), zia_inode_set(inode), lower, &run,
				       &written);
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
	count_staged(inode, -revoked);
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
		xa_lock(staged);
		block = __xa_erase(staged, index);
		count_staged(inode, -!!block);
		xa_unlock(staged);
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
static int trim_lower(struct inode *inode, struct file *lower)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	loff_t length = zia_lower_length(zia_inode_set(inode), READ_ONCE(cache->end));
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
		      trim_lower(inode, lower);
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
	if (zia_has_staged(inode) || cache->overlong)
		err = flush_late(inode);
	xa_release(&cache->staged, cache->spare_slot);
	zia_lower_sync_times(inode, mtime);
	mutex_unlock(&cache->lower_lock);
	if (err)
		mark_inode_dirty(inode);
	return err;
}
