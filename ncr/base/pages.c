// SPDX-License-Identifier: GPL-2.0-only
/* Working on the caller's memory without a copy. */

#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "pages.h"

/*
 * Fills ncr_pages_count() entries of @pages and of @sg. Some good memory cannot be
 * pinned, such as memfd_secret()'s, so when this fails let a copy decide whether it is bad.
 */
bool ncr_pages_pin(struct page **pages, struct scatterlist *sg, const void __user *addr, size_t len,
		   bool write)
{
	unsigned long start = untagged_addr((unsigned long)addr);
	unsigned int offset = offset_in_page(start);
	int count = ncr_pages_count(addr, len);
	int i, pinned;

	pinned = pin_user_pages_fast(start & PAGE_MASK, count, write ? FOLL_WRITE : 0, pages);
	if (pinned != count) {
		if (pinned > 0)
			unpin_user_pages(pages, pinned);
		return false;
	}

	for (i = 0; i < count; i++) {
		size_t piece = min_t(size_t, len, PAGE_SIZE - offset);

		sg_set_page(&sg[i], pages[i], piece, offset);
		len -= piece;
		offset = 0;
	}
	return true;
}

/* @len is at most NCR_WINDOW_SIZE. */
bool ncr_window_pin(struct ncr_window *window, const void __user *addr, size_t len, bool write)
{
	window->count = ncr_pages_count(addr, len);
	window->write = write;
	sg_init_table(window->sg, window->count);
	return ncr_pages_pin(window->pages, window->sg, addr, len, write);
}

void ncr_window_unpin(struct ncr_window *window)
{
	unpin_user_pages_dirty_lock(window->pages, window->count, window->write);
}

/* Between two pieces of a long job. */
int ncr_pages_yield(void)
{
	cond_resched();
	return fatal_signal_pending(current) ? -EINTR : 0;
}

static int read_copy(struct ncr_span *span, ncr_sink_fn sink, void *arg)
{
	size_t len = min_t(size_t, span->len, NCR_COPY_SIZE);
	u8 *copy = kmalloc(len, GFP_KERNEL_ACCOUNT);
	struct scatterlist sg;
	int err;

	if (!copy)
		return -ENOMEM;
	sg_init_one(&sg, copy, len);
	err = copy_from_user(copy, span->addr, len) ? -EFAULT : sink(arg, &sg, len);
	kfree_sensitive(copy);
	ncr_span_advance(span, len);
	return err;
}

static noinline_for_stack int read_pinned(struct ncr_span *span, ncr_sink_fn sink, void *arg)
{
	size_t len = min_t(size_t, span->len, NCR_WINDOW_SIZE);
	struct ncr_window window;
	int err;

	if (!ncr_window_pin(&window, span->addr, len, false))
		return read_copy(span, sink, arg);
	err = sink(arg, window.sg, len);
	ncr_window_unpin(&window);
	ncr_span_advance(span, len);
	return err;
}

/* Hands all of @span to @sink, a piece at a time. */
int ncr_pages_read(struct ncr_span span, ncr_sink_fn sink, void *arg)
{
	int err = 0;

	while (span.len && !err) {
		if (span.len > NCR_COPY_SIZE)
			err = read_pinned(&span, sink, arg) ?: ncr_pages_yield();
		else
			err = read_copy(&span, sink, arg);
	}
	return err;
}

/* Maps the first @len bytes of a list, a page at most at a time, and hands them to @take. */
int ncr_pages_each_piece(struct scatterlist *sg, size_t len,
			 int (*take)(void *state, const u8 *data, size_t len), void *state)
{
	struct sg_mapping_iter iter;
	int err = 0;

	sg_miter_start(&iter, sg, sg_nents(sg), SG_MITER_FROM_SG);
	while (!err && len && sg_miter_next(&iter)) {
		size_t piece = min(len, iter.length);

		err = take(state, iter.addr, piece);
		len -= piece;
	}
	sg_miter_stop(&iter);
	return err;
}
