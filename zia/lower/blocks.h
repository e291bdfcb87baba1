/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ciphertext in a lower file, with its tags kept in step. A file of version 1 has none, and
 * passes through here unchecked.
 */
#ifndef _ZIA_BLOCKS_H
#define _ZIA_BLOCKS_H

#include <linux/bvec.h>

#include "base/inode.h"

#define ZIA_READ_BATCH	16

/* These give -EIO for damage, and -EAGAIN if the cipher must be loaded. */

/*
 * Copies a batch of blocks from @first on to @vec, and checks them. Each length is a block's size
 * before, and its extent after. Returns how many are done, which is at least one. The caller will
 * want @wanted in a row.
 */
int zia_blocks_read(struct inode *inode, struct file *lower, pgoff_t first, struct bio_vec *vec,
		    unsigned int count, unsigned long wanted);
/* The first block of data, or hole, from @index on. It may be past the end. */
long zia_block_seek(struct inode *inode, struct file *lower, pgoff_t index, int whence);

/* Blocks that lie in a row, and after them the filler if they end the file. */
struct zia_run {
	pgoff_t first;
	unsigned int blocks, count;
	struct bio_vec *vec;
};

/* The rest need lower_lock, the tag key held, and a mark that covers the blocks. */

/* Gives in @written how many blocks are done, even after a failure. */
int zia_blocks_write(struct zia_tags *tags, const struct zia_set *set, struct file *lower,
		     const struct zia_run *run, unsigned int *written);
int zia_blocks_punch(struct inode *inode, struct file *lower, pgoff_t first, pgoff_t end);
/* Comes before the lower file loses the blocks from @first on, and zia_tags_clear() after. */
int zia_blocks_prepare_cut(struct inode *inode, struct file *lower, pgoff_t first);
/* Takes a range as the lower file has it. @torn: and likewise the nodes at its edges. */
int zia_blocks_retag(struct zia_tags *tags, const struct zia_set *set, struct file *lower,
		     pgoff_t first, pgoff_t end, bool torn);

#endif /* _ZIA_BLOCKS_H */
