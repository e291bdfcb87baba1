// SPDX-License-Identifier: GPL-2.0-only
/*
 * Not filemap_read(), which holds a batch of pages while it waits for the disk
 * or for a fault in the caller's buffer, and does not say which pages it used.
 */

#include <linux/sched/signal.h>
#include <linux/swap.h>
#include <linux/uio.h>

#include "cache/cipher.h"
#include "cache/fill.h"
#include "cache/folio.h"
#include "cache/gate.h"
#include "file.h"

#define FIRST_WINDOW	4UL
#define BETWEEN_CHECKS	SZ_64K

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

/* Returns how much it copied. It may be nothing, if the buffer had to be faulted in. */
static ssize_t read_block(struct kiocb *iocb, struct iov_iter *to)
{
	struct folio *folio = get_read_folio(iocb, iov_iter_count(to));
	size_t offset = iocb->ki_pos % PAGE_SIZE, len, copied;
	loff_t left;

	if (IS_ERR(folio))
		return PTR_ERR(folio);
	/* Only now, so that what a truncation has zeroed is not taken for data. */
	left = i_size_read(file_inode(iocb->ki_filp)) - iocb->ki_pos;
	len = clamp_t(loff_t, left, 0, min(PAGE_SIZE - offset, iov_iter_count(to)));

	pagefault_disable();
	copied = copy_folio_to_iter(folio, offset, len, to);
	pagefault_enable();

	if (unlikely(zia_is_uncached(iocb))) {
		zia_folio_put_and_drop(folio);
	} else {
		zia_folio_touch(folio);
		if (!offset)
			folio_mark_accessed(folio);
		folio_put(folio);
	}
	if (unlikely(!copied && len) && fault_in_iov_iter_writeable(to, len) == len)
		return -EFAULT;
	return copied;
}

size_t zia_read(struct kiocb *iocb, struct iov_iter *to, int *err)
{
	struct inode *inode = file_inode(iocb->ki_filp);
	size_t done = 0;

	*err = zia_gate_check_file(iocb->ki_filp);
	while (!*err && iov_iter_count(to) && iocb->ki_pos < i_size_read(inode)) {
		ssize_t copied = read_block(iocb, to);

		if (copied < 0) {
			*err = copied;
			break;
		}
		iocb->ki_pos += copied;
		done += copied;
		if (!iov_iter_count(to))
			break;
		/* Faulting the buffer in may have taken any time. */
		if (copied && iocb->ki_pos % BETWEEN_CHECKS)
			continue;
		cond_resched();
		*err = fatal_signal_pending(current) ? -EINTR : zia_gate_check_file(iocb->ki_filp);
	}
	file_accessed(iocb->ki_filp);
	return done;
}
