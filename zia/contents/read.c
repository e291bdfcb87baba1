// SPDX-License-Identifier: GPL-2.0-only
/*
 * Not filemap_read(), which holds a batch of pages while it waits for the disk
 * or for a fault in the caller's buffer, and does not say which pages it used.
 */

#include <linux/mount.h>
#include <linux/sched/signal.h>
#include <linux/swap.h>
#include <linux/uio.h>

#include "base/compat.h"
#include "cache/cipher.h"
#include "cache/fill.h"
#include "cache/folio.h"
#include "cache/gate.h"
#include "file.h"

#define FIRST_WINDOW	4UL
#define RECENT_SECONDS	(24 * 60 * 60)

/* Decrypts what the caller has asked for, and for a sequential reader ever more beyond it. */
static void read_ahead(struct file *file, pgoff_t index, unsigned long wanted)
{
	pgoff_t end = DIV_ROUND_UP(i_size_read(file_inode(file)), PAGE_SIZE);
	struct file_ra_state *state = &file->f_ra;

	if (!(file->f_mode & FMODE_RANDOM) && (!index || index == state->start + state->size))
		wanted = max3(wanted, FIRST_WINDOW, 2UL * state->size);
	wanted = min3(wanted, (unsigned long)state->ra_pages, end - min(index, end));
	state->start = index;
	state->size = wanted;
	if (wanted > 1)
		zia_fill_ahead(file, index, wanted);
}

static struct folio *read_folio_slow(struct kiocb *iocb, size_t count)
{
	struct file *file = iocb->ki_filp;
	struct inode *inode = file_inode(file);
	pgoff_t index = iocb->ki_pos / PAGE_SIZE;
	struct folio *folio;
	int err;

	if (iocb->ki_flags & (IOCB_NOWAIT | IOCB_NOIO))
		return ERR_PTR(-EAGAIN);
	err = zia_cipher_load(inode);
	if (err)
		return ERR_PTR(err);

	filemap_invalidate_lock_shared(inode->i_mapping);
	if (!zia_is_uncached(iocb))
		read_ahead(file, index, DIV_ROUND_UP(iocb->ki_pos % PAGE_SIZE + count, PAGE_SIZE));
	folio = zia_folio_get(inode, file->private_data, index);
	if (!IS_ERR(folio))
		folio_unlock(folio);
	filemap_invalidate_unlock_shared(inode->i_mapping);
	return folio;
}

static struct folio *get_read_folio(struct kiocb *iocb, size_t count)
{
	struct folio *folio = filemap_get_folio(iocb->ki_filp->f_mapping, iocb->ki_pos / PAGE_SIZE);

	if (!IS_ERR(folio)) {
		if (likely(folio_test_uptodate(folio)))
			return folio;
		folio_put(folio);
	}
	return read_folio_slow(iocb, count);
}

/* Puts @folio, which is up to date. False if the caller's buffer took less than was there. */
static __always_inline bool copy_block(struct kiocb *iocb, struct folio *folio, struct iov_iter *to)
{
	size_t offset = iocb->ki_pos % PAGE_SIZE, len, copied;
	/* Only now, so that what a truncation has zeroed is not taken for data. */
	loff_t left = i_size_read(file_inode(iocb->ki_filp)) - iocb->ki_pos;

	len = clamp_t(loff_t, left, 0, min(PAGE_SIZE - offset, iov_iter_count(to)));
	pagefault_disable();
	copied = copy_folio_to_iter(folio, offset, len, to);
	pagefault_enable();
	iocb->ki_pos += copied;

	if (unlikely(zia_is_uncached(iocb))) {
		zia_folio_put_and_drop(folio);
	} else {
		zia_folio_touch(folio);
		if (!offset)
			folio_mark_accessed(folio);
		folio_put(folio);
	}
	return copied == len;
}

/* Those that are cached in a row, for as long as nothing has to wait. */
static noinline void read_run(struct kiocb *iocb, struct iov_iter *to)
{
	pgoff_t index = iocb->ki_pos / PAGE_SIZE;
	pgoff_t last = (iocb->ki_pos + iov_iter_count(to) - 1) / PAGE_SIZE;
	struct folio_batch batch __uninitialized;
	bool goes_on = true;

	folio_batch_init(&batch);
	filemap_get_folios_contig(iocb->ki_filp->f_mapping, &index, last, &batch);
	for (unsigned int i = 0; i < folio_batch_count(&batch); i++) {
		struct folio *folio = batch.folios[i];

		if (goes_on && folio_pos(folio) == iocb->ki_pos && folio_test_uptodate(folio))
			goes_on = copy_block(iocb, folio, to);
		else
			folio_put(folio);
	}
}

/* It may copy nothing, if the buffer had to be faulted in. */
static int read_blocks(struct kiocb *iocb, struct iov_iter *to)
{
	struct folio *folio = get_read_folio(iocb, iov_iter_count(to));
	size_t len;

	if (IS_ERR(folio))
		return PTR_ERR(folio);
	if (unlikely(!copy_block(iocb, folio, to))) {
		len = min(PAGE_SIZE - iocb->ki_pos % PAGE_SIZE, iov_iter_count(to));
		return fault_in_iov_iter_writeable(to, len) == len ? -EFAULT : 0;
	}
	if (iov_iter_count(to) > PAGE_SIZE && !zia_is_uncached(iocb))
		read_run(iocb, to);
	return 0;
}

/* Under relatime that is nearly always so, and file_accessed() is slow to find it out. */
static bool atime_is_recent(const struct file *file)
{
	const struct inode *inode = file_inode(file);
	struct timespec64 atime = inode_get_atime(inode), mtime = inode_get_mtime(inode);
	struct timespec64 ctime = inode_get_ctime(inode);

	return file->f_path.mnt->mnt_flags & MNT_RELATIME &&
	       timespec64_compare(&atime, &mtime) > 0 && timespec64_compare(&atime, &ctime) > 0 &&
	       ktime_get_real_seconds() - atime.tv_sec < RECENT_SECONDS;
}

size_t zia_read(struct kiocb *iocb, struct iov_iter *to, int *err)
{
	struct inode *inode = file_inode(iocb->ki_filp);
	loff_t start = iocb->ki_pos;

	while (!(*err = zia_gate_check_file(iocb->ki_filp)) && iov_iter_count(to) &&
	       iocb->ki_pos < i_size_read(inode)) {
		*err = read_blocks(iocb, to);
		if (*err || !iov_iter_count(to))
			break;
		if (fatal_signal_pending(current)) {
			*err = -EINTR;
			break;
		}
		cond_resched();
	}
	if (!atime_is_recent(iocb->ki_filp))
		file_accessed(iocb->ki_filp);
	return iocb->ki_pos - start;
}
