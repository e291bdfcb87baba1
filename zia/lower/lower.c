// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bvec.h>
#include <linux/file.h>
#include <linux/fs_stack.h>
#include <linux/highmem.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/swap.h>
#include <linux/uio.h>

#include "base/compat.h"
#include "base/inode.h"
#include "base/log.h"
#include "lower.h"

#define UNREADABLE	"the disk cannot read it at %lld"

/* A change that may make the lower file longer. */
struct change {
	int (*make)(struct change *change);
	struct file *lower;
	loff_t pos, len;
	int mode;
	struct iov_iter *data;
	int err;
	const struct cred *cred;
	struct work_struct work;
};

struct file *zia_lower_open(struct inode *inode, int mode)
{
	const struct cred *mounter = zia_mount(inode->i_sb)->cred;
	const struct cred *caller = override_creds(mounter);
	struct path path = zia_lower_path(inode);
	struct file *lower;

	lower = kernel_file_open(&path, mode | O_LARGEFILE | O_NOATIME, mounter);
	revert_creds(caller);
	return lower;
}

/* At once: a worker's fput() could outlast the unmount, and keep the lower disk busy. */
void zia_lower_close(struct file *lower)
{
	__fput_sync(lower);
}

void zia_lower_pass_errors(struct inode *inode)
{
	int lost;

	scoped_guard(spinlock, &inode->i_lock)
		lost = errseq_check_and_advance(&zia_lower_inode(inode)->i_mapping->wb_err,
						&zia_inode(inode)->cache.lower_errors);
	mapping_set_error(inode->i_mapping, lost);
}

/* Through a file of its own, since each open file hears of an error once. */
int zia_lower_sync(struct inode *inode, loff_t last)
{
	struct file *lower = zia_lower_open(inode, O_RDONLY);
	int err;

	if (IS_ERR(lower))
		return PTR_ERR(lower);
	err = zia_explain(vfs_fsync_range(lower, 0, last, true), file_inode(lower),
			  "the disk has refused a write");
	zia_lower_close(lower);
	if (err)
		zia_lower_pass_errors(inode);
	return err;
}

static void make_in_worker(struct work_struct *work)
{
	struct change *change = container_of(work, struct change, work);
	/* A worker's own credentials would pass over quotas and reserved blocks. */
	const struct cred *own = override_creds(change->cred);

	change->err = change->make(change);
	revert_creds(own);
}

static int make_unlimited(struct change *change)
{
	if (likely(change->pos + change->len <= rlimit(RLIMIT_FSIZE)))
		return change->make(change);

	change->cred = current_cred();
	INIT_WORK_ONSTACK(&change->work, make_in_worker);
	queue_work(system_dfl_wq, &change->work);
	flush_work(&change->work);
	destroy_work_on_stack(&change->work);
	return change->err;
}

static int make_write(struct change *change)
{
	while (iov_iter_count(change->data)) {
		ssize_t written = vfs_iter_write(change->lower, change->data, &change->pos, 0);

		if (!written || written == -EIO)
			return zia_eio(file_inode(change->lower), "the disk takes no data at %lld",
				       change->pos);
		if (written < 0)
			return written;
	}
	return 0;
}

int zia_lower_write(struct file *lower, struct bio_vec *vec, unsigned int count, loff_t *pos)
{
	struct iov_iter data;
	struct change change = { .make = make_write, .lower = lower, .pos = *pos, .data = &data };
	int err;

	for (unsigned int i = 0; i < count; i++)
		change.len += vec[i].bv_len;
	iov_iter_bvec(&data, ITER_SOURCE, vec, count, change.len);
	err = make_unlimited(&change);
	*pos = change.pos;
	return err;
}

static int make_truncate(struct change *change)
{
	struct file *lower = change->lower;
	struct iattr attr = {
		.ia_valid = ATTR_SIZE | ATTR_MTIME | ATTR_CTIME | ATTR_FILE,
		.ia_size = change->len,
		.ia_file = lower,
	};
	int err = mnt_want_write_file(lower);

	if (err)
		return err;
	inode_lock(file_inode(lower));
	err = notify_change(file_mnt_idmap(lower), lower->f_path.dentry, &attr, NULL);
	inode_unlock(file_inode(lower));
	mnt_drop_write_file(lower);
	return err;
}

int zia_lower_truncate(struct file *lower, loff_t length)
{
	struct change change = { .make = make_truncate, .lower = lower, .len = length };
	int err = 0;

	/* A new length is journalled at once, and must not reach the disk before the header. */
	if (length)
		err = filemap_write_and_wait_range(lower->f_mapping, 0, ZIA_HEADER_SIZE - 1);
	return err ?: make_unlimited(&change);
}

static int make_fallocate(struct change *change)
{
	return vfs_fallocate(change->lower, change->mode, change->pos, change->len);
}

int zia_lower_fallocate(struct file *lower, int mode, loff_t pos, loff_t len)
{
	struct change change = {
		.make = make_fallocate, .lower = lower, .mode = mode, .pos = pos, .len = len,
	};

	return make_unlimited(&change);
}

int zia_lower_read(struct file *lower, struct page *page, loff_t pos)
{
	struct iov_iter to;
	struct bio_vec vec;
	ssize_t got;

	bvec_set_page(&vec, page, PAGE_SIZE, 0);
	iov_iter_bvec(&to, ITER_DEST, &vec, 1, PAGE_SIZE);
	do {
		got = vfs_iter_read(lower, &to, &pos, 0);
	} while (got > 0 && iov_iter_count(&to));
	if (got < 0)
		return zia_explain(got, file_inode(lower), UNREADABLE, pos);
	iov_iter_zero(iov_iter_count(&to), &to);
	return 0;
}

/* Such a file's page cache is the truth, and may be filled from outside. */
static bool is_on_local_disk(const struct inode *inode)
{
	return inode->i_sb->s_type->fs_flags & FS_REQUIRES_DEV && !IS_DAX(inode) &&
	       inode->i_mapping->a_ops->readahead;
}

/* Saves the copy that a read would make. Whatever is unusual is left to a read. */
static struct page *borrow_page(struct file *lower, pgoff_t index, unsigned long count)
{
	struct address_space *mapping = lower->f_mapping;
	bool on_disk = is_on_local_disk(mapping->host);
	struct folio *folio;

	if (!on_disk && mapping->host->i_sb->s_magic != TMPFS_MAGIC)
		return NULL;
	folio = filemap_get_folio(mapping, index);
	if (IS_ERR(folio) && on_disk) {
		page_cache_sync_readahead(mapping, &lower->f_ra, lower, index, count);
		folio = filemap_get_folio(mapping, index);
	}
	if (IS_ERR(folio))
		return NULL;
	if (on_disk && folio_test_readahead(folio))
		page_cache_async_readahead(mapping, &lower->f_ra, lower, folio, count);
	lower->f_ra.prev_pos = (loff_t)index * PAGE_SIZE;

	if (!folio_test_uptodate(folio) &&
	    (folio_wait_locked_killable(folio) || !folio_test_uptodate(folio))) {
		folio_put(folio);
		return NULL;
	}
	folio_mark_accessed(folio);
	return folio_file_page(folio, index);
}

/* A fault must not call read(), in which XFS waits for the file's writers. */
static struct page *read_from_disk(struct file *lower, pgoff_t index)
{
	struct address_space *mapping = lower->f_mapping;
	struct page *page = ZERO_PAGE(0);

	filemap_invalidate_lock_shared(mapping);
	if ((loff_t)index * PAGE_SIZE < i_size_read(mapping->host))
		page = read_mapping_page(mapping, index, lower);
	else
		get_page(page);
	filemap_invalidate_unlock_shared(mapping);
	if (page == ERR_PTR(-EIO))
		zia_log(mapping->host, UNREADABLE, (loff_t)index * PAGE_SIZE);
	return page;
}

struct page *zia_lower_get_page(struct file *lower, loff_t pos, unsigned long count)
{
	struct page *page = borrow_page(lower, pos / PAGE_SIZE, count);
	int err;

	if (page)
		return page;
	if (is_on_local_disk(lower->f_mapping->host))
		return read_from_disk(lower, pos / PAGE_SIZE);
	page = alloc_page(GFP_NOFS | __GFP_NOFAIL);
	err = zia_lower_read(lower, page, pos);
	if (!err)
		return page;
	put_page(page);
	return ERR_PTR(err);
}

int zia_lower_copy_page(struct file *lower, loff_t pos, unsigned long count, struct page *to)
{
	struct page *page = zia_lower_get_page(lower, pos, count);

	if (IS_ERR(page))
		return PTR_ERR(page);
	copy_highpage(to, page);
	put_page(page);
	return 0;
}

/* Those that are simply there, in one search. */
static unsigned int borrow_cached(struct file *lower, pgoff_t first, struct page **pages,
				  unsigned int room)
{
	pgoff_t next = first, index = first, end = first + room;
	struct folio_batch batch __uninitialized;

	folio_batch_init(&batch);
	filemap_get_folios_contig(lower->f_mapping, &next, end - 1, &batch);
	for (unsigned int i = 0; i < folio_batch_count(&batch); i++) {
		struct folio *folio = batch.folios[i];

		if (index == end || !folio_contains(folio, index) || !folio_test_uptodate(folio) ||
		    folio_test_readahead(folio)) {
			folio_put(folio);
			continue;
		}
		folio_mark_accessed(folio);
		*pages++ = folio_file_page(folio, index++);
		for (; index < min(end, folio_next_index(folio)); index++) {
			folio_get(folio);
			*pages++ = folio_file_page(folio, index);
		}
		lower->f_ra.prev_pos = (loff_t)(index - 1) * PAGE_SIZE;
	}
	return index - first;
}

int zia_lower_get_pages(struct file *lower, loff_t pos, unsigned long count, struct page **pages,
			unsigned int room)
{
	bool in_bulk = room > 1 && is_on_local_disk(file_inode(lower));
	unsigned int done = 0;

	while (done < room) {
		if (in_bulk)
			done += borrow_cached(lower, pos / PAGE_SIZE + done, pages + done,
					      room - done);
		if (done == room)
			break;
		pages[done] = zia_lower_get_page(lower, pos + done * PAGE_SIZE,
						 max(count, room) - done);
		if (IS_ERR(pages[done]))
			return done ?: PTR_ERR(pages[done]);
		done++;
	}
	return done;
}

bool zia_lower_is_warm(struct inode *inode, loff_t pos)
{
	struct inode *lower = zia_lower_inode(inode);
	struct folio *folio;

	if (!is_on_local_disk(lower))
		return true;
	folio = filemap_get_folio(lower->i_mapping, pos / PAGE_SIZE);
	if (IS_ERR(folio))
		return false;
	folio_mark_accessed(folio);
	folio_put(folio);
	return true;
}

void zia_lower_modified(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;

	lockdep_assert_held(&cache->lower_lock);
	atomic64_set(&cache->touched, 0);
	fsstack_copy_attr_times(inode, zia_lower_inode(inode));
}

static void set_mtime(struct inode *inode, struct timespec64 mtime)
{
	struct iattr attr = {
		.ia_valid = ATTR_MTIME | ATTR_MTIME_SET | ATTR_CTIME,
		.ia_mtime = mtime,
	};
	struct path path = zia_lower_path(inode);
	const struct cred *caller;

	if (mnt_want_write(path.mnt))
		return;
	caller = override_creds(zia_mount(inode->i_sb)->cred);
	inode_lock(d_inode(path.dentry));
	/* As with any other late update of a time, there is nobody to tell of a failure. */
	notify_change(mnt_idmap(path.mnt), path.dentry, &attr, NULL);
	inode_unlock(d_inode(path.dentry));
	revert_creds(caller);
	mnt_drop_write(path.mnt);
}

void zia_lower_sync_times(struct inode *inode, struct timespec64 mtime)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	struct timespec64 now = inode_get_mtime(zia_lower_inode(inode));
	s64 touched = atomic64_read(&cache->touched);

	lockdep_assert_held(&cache->lower_lock);
	if (touched)
		mtime = ns_to_timespec64(touched);
	if (!timespec64_equal(&mtime, &now))
		set_mtime(inode, mtime);
	atomic64_cmpxchg(&cache->touched, touched, 0);
}

/* Btrfs and tmpfs ignore FMODE_NOCMTIME. Returns whether they were frozen before. */
static bool freeze_times(struct inode *lower, bool frozen)
{
	bool before;

	inode_lock(lower);
	before = IS_NOCMTIME(lower);
	inode_set_flags(lower, frozen ? S_NOCMTIME : 0, S_NOCMTIME);
	inode_unlock(lower);
	return before;
}

int zia_lower_change_unseen(struct inode *inode, int (*change)(struct inode *, struct file *))
{
	struct timespec64 mtime = inode_get_mtime(zia_lower_inode(inode));
	struct file *lower = zia_lower_open(inode, O_RDWR);
	bool was_frozen;
	int err;

	if (IS_ERR(lower))
		return PTR_ERR(lower);
	CLASS(zia_mounter, saved)(inode->i_sb);
	was_frozen = freeze_times(file_inode(lower), true);
	err = change(inode, lower);
	freeze_times(file_inode(lower), was_frozen);
	zia_lower_close(lower);
	/* A truncation sets it all the same. */
	zia_lower_sync_times(inode, mtime);
	return err;
}

void zia_contents_lock_times(struct inode *inode)
{
	mutex_lock(&zia_inode(inode)->cache.lower_lock);
	zia_lower_sync_times(inode, inode_get_mtime(zia_lower_inode(inode)));
}

void zia_contents_unlock_times(struct inode *inode)
{
	mutex_unlock(&zia_inode(inode)->cache.lower_lock);
}

void zia_contents_getattr(struct inode *inode, struct kstat *stat)
{
	s64 touched = atomic64_read(&zia_inode(inode)->cache.touched);

	stat->size = i_size_read(inode);
	if (!touched)
		return;
	stat->mtime = ns_to_timespec64(touched);
	if (timespec64_compare(&stat->ctime, &stat->mtime) < 0)
		stat->ctime = stat->mtime;
}

struct file *zia_redo_get(struct inode *inode)
{
	struct file **redo = &zia_inode(inode)->cache.redo;

	return likely(!READ_ONCE(*redo)) ? NULL : get_file_active(redo);
}
