/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Making plaintext from staged and lower blocks. The caller keeps truncation away,
 * with i_rwsem or invalidate_lock. -EAGAIN: the cipher is not loaded.
 */
#ifndef _ZIA_FILL_H
#define _ZIA_FILL_H

#include <linux/pagemap.h>

/* For a locked folio that is not up to date. The caller will want @count blocks in a row. */
int zia_folio_fill(struct folio *folio, struct file *lower, unsigned long count);
/* Returns the folio locked and up to date. */
struct folio *zia_folio_get(struct inode *inode, struct file *lower, pgoff_t index);
/* Caches up to @wanted pages from @index on. It stops at one that is cached, or at any error. */
void zia_fill_ahead(struct file *file, pgoff_t index, unsigned long wanted);

int zia_read_folio(struct file *file, struct folio *folio);
void zia_readahead(struct readahead_control *control);

#endif /* _ZIA_FILL_H */
