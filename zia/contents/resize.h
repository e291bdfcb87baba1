/* SPDX-License-Identifier: GPL-2.0-only */
/* Changing a file's size. All of these need i_rwsem. */
#ifndef _ZIA_RESIZE_H
#define _ZIA_RESIZE_H

#include <linux/fs.h>

/*
 * Comes before the size grows past bytes that are not written. A truncation, a
 * crash or a mapping may have left something beyond the end: it becomes zeros.
 */
int zia_clear_tail(struct inode *inode, struct file *lower);
/* With lower_lock. Forgets all that is cached or staged beyond @size. */
void zia_cut_cache(struct inode *inode, loff_t size);

#endif /* _ZIA_RESIZE_H */
