/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Syncing a range of a file: O_DIRECT, and sync_file_range(2).
 *
 * That call reaches a file system only through ->writepages, and only if some page
 * is tagged dirty. A write leaves ours clean. So while an open file may have dirty
 * ciphertext, its mapping has a marker: an empty page past the largest size, which
 * has the tag.
 */
#ifndef _ZIA_RANGE_H
#define _ZIA_RANGE_H

#include <linux/pagemap.h>

#define ZIA_MARKER	((void *)2)	/* its folio->private, which is no stamp */

static inline pgoff_t zia_marker_index(const struct inode *inode)
{
	return inode->i_sb->s_maxbytes / PAGE_SIZE + 1;
}

bool zia_marker_is_missing(const struct inode *inode);
/* Under header_lock: for each open, before a write to an open file, and for the last close. */
int zia_marker_open(struct file *file);
int zia_marker_add(struct inode *inode);
void zia_marker_remove(struct inode *inode);
/* How many pages the file has cached, besides the marker. Never sleeps. */
unsigned long zia_cached_pages(struct inode *inode);

/* Puts the ciphertext of bytes @start to @last on the disk. A failure is set in the mapping. */
void zia_range_sync(struct inode *inode, loff_t start, loff_t last);

#endif /* _ZIA_RANGE_H */
