/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of securing and ageing that needs the lower disk, and so happens later. */
#ifndef _ZIA_WRITEBACK_H
#define _ZIA_WRITEBACK_H

#include <linux/fs.h>

struct zia_mount_cache;

void zia_writeback_init(struct zia_mount_cache *mount);
/* Notes in @runs that the lower cache lacks the page at @pos. It may forget. */
void zia_cold_add(struct list_head *runs, loff_t pos);
/* Has a worker write what is staged, and read @runs back into the lower cache. Empties @runs. */
void zia_writeback_later(struct inode *inode, struct list_head *runs);
/* Waits for the worker. It takes no more files after this. */
void zia_writeback_stop(struct zia_mount_cache *mount);

#endif /* _ZIA_WRITEBACK_H */
