/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state in a file's header. A block and its tag reach the disk at different times, so a range
 * is marked before it changes, and the file is sealed once both are durable. After a crash, the
 * marked range is tagged again. All of this needs the tag key held, and lower_lock.
 */
#ifndef _ZIA_MARK_H
#define _ZIA_MARK_H

#include "base/inode.h"

static inline bool zia_is_marked(const struct zia_tags *tags)
{
	return tags->mark.end;
}

/* Fills in a new file's @header, which marks all of it. */
void zia_mark_create(struct zia_tags *tags, struct file *lower, void *header);
/* Reads the state, and after a crash tags the marked range again. -EIO: it is damaged. */
int zia_mark_load(struct inode *inode, struct file *lower, const void *header);

/* Comes before any change of these blocks, or of a size that ends in them. It may sync. */
int zia_mark(struct inode *inode, struct file *lower, pgoff_t first, pgoff_t end);

/* The two steps of a seal. The file is synced between them, and has @size bytes at both. */
int zia_mark_save(struct zia_tags *tags, struct file *lower, loff_t size);
int zia_mark_clear(struct zia_tags *tags, struct file *lower, loff_t size);

#endif /* _ZIA_MARK_H */
