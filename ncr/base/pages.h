/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_PAGES_H
#define _NCR_PAGES_H

#include <linux/scatterlist.h>
#include <linux/sizes.h>

#include "request.h"

/* Up to this much, a copy is cheaper than pinning. */
#define NCR_COPY_SIZE	SZ_2K
#define NCR_WINDOW_SIZE	SZ_32K
#define NCR_WINDOW_PAGES (NCR_WINDOW_SIZE / PAGE_SIZE + 1)

/*
 * Some of the caller's memory, pinned. The caller can still read and change it.
 * Only ciphers and hashes may read it, and only some ciphers may write to it.
 */
struct ncr_window {
	struct page *pages[NCR_WINDOW_PAGES];
	struct scatterlist sg[NCR_WINDOW_PAGES];
	unsigned int count;
	bool write;
};

static inline unsigned int ncr_pages_count(const void __user *addr, size_t len)
{
	return DIV_ROUND_UP(offset_in_page((unsigned long)addr) + len, PAGE_SIZE);
}

bool ncr_pages_pin(struct page **pages, struct scatterlist *sg, const void __user *addr, size_t len,
		   bool write);
bool ncr_window_pin(struct ncr_window *window, const void __user *addr, size_t len, bool write);
void ncr_window_unpin(struct ncr_window *window);

typedef int (*ncr_sink_fn)(void *arg, struct scatterlist *sg, size_t len);

int ncr_pages_read(struct ncr_span span, ncr_sink_fn sink, void *arg);
int ncr_pages_yield(void);
int ncr_pages_each_piece(struct scatterlist *sg, size_t len,
			 int (*take)(void *state, const u8 *data, size_t len), void *state);

#endif /* _NCR_PAGES_H */
