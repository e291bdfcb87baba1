// SPDX-License-Identifier: GPL-2.0-only

#include <linux/fadvise.h>
#include <linux/slab.h>

#include "base/compat.h"
#include "base/inode.h"
#include "lower/lower.h"
#include "staged.h"
#include "writeback.h"

struct cold_run {
	struct list_head node;
	loff_t start, end;		/* in the lower file */
};

void zia_cold_add(struct list_head *runs, loff_t pos)
{
	struct cold_run *run = list_last_entry(runs, struct cold_run, node);

	if (list_empty(runs) || run->end != pos) {
		run = kmalloc(sizeof(*run), GFP_NOWAIT | __GFP_NOWARN);
		if (!run)
			return;
		run->start = pos;
		list_add_tail(&run->node, runs);
	}
	run->end = pos + PAGE_SIZE;
}

static void free_runs(struct list_head *runs)
{
	struct cold_run *run, *next;

	list_for_each_entry_safe(run, next, runs, node)
		kfree(run);
	INIT_LIST_HEAD(runs);
}

static void read_back_runs(struct inode *inode, struct list_head *runs)
{
	struct file *lower = zia_lower_open(inode, O_RDONLY);
	struct cold_run *run;
	loff_t step;

	if (IS_ERR(lower))
		return;
	/* One piece of advice reads no more than this. */
	step = (loff_t)max(lower->f_ra.ra_pages, 1U) * PAGE_SIZE;
	list_for_each_entry(run, runs, node) {
		for (loff_t pos = run->start; pos < run->end; pos += step) {
			vfs_fadvise(lower, pos, min(step, run->end - pos), POSIX_FADV_WILLNEED);
			cond_resched();
		}
	}
	zia_lower_close(lower);
}

static struct inode *take_next(struct zia_mount_cache *mount, struct list_head *runs)
{
	struct zia_inode *next;

	spin_lock(&mount->lock);
	next = list_first_entry_or_null(&mount->pending, struct zia_inode, cache.pending);
	if (next) {
		list_del_init(&next->cache.pending);
		list_splice_init(&next->cache.cold, runs);
	}
	spin_unlock(&mount->lock);
	return next ? &next->vfs : NULL;
}

static void writeback_work(struct work_struct *work)
{
	struct zia_mount_cache *mount = container_of(work, struct zia_mount_cache, writeback);
	struct inode *inode;
	LIST_HEAD(runs);

	while ((inode = take_next(mount, &runs))) {
		zia_staged_save(inode);
		if (!list_empty(&runs))
			read_back_runs(inode, &runs);
		free_runs(&runs);
		iput(inode);
		cond_resched();
	}
}

void zia_writeback_init(struct zia_mount_cache *mount)
{
	INIT_LIST_HEAD(&mount->pending);
	INIT_WORK(&mount->writeback, writeback_work);
}

void zia_writeback_later(struct inode *inode, struct list_head *runs)
{
	struct zia_mount_cache *mount = &zia_mount(inode->i_sb)->cache;
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;

	if (!zia_has_staged(inode) && list_empty(runs))
		return;

	/* An inode that gives no reference is being evicted, which saves it. */
	spin_lock(&mount->lock);
	if (!mount->stopped && list_empty(&cache->pending) && igrab(inode)) {
		list_add_tail(&cache->pending, &mount->pending);
		queue_work(system_dfl_wq, &mount->writeback);
	}
	if (!list_empty(&cache->pending))
		list_splice_tail_init(runs, &cache->cold);
	spin_unlock(&mount->lock);
	free_runs(runs);
}

void zia_writeback_stop(struct zia_mount_cache *mount)
{
	spin_lock(&mount->lock);
	mount->stopped = true;
	spin_unlock(&mount->lock);
	flush_work(&mount->writeback);
}
