/* SPDX-License-Identifier: GPL-2.0-only */
/* Ciphertext on its way to the lower file. A staged block is newer than the lower one. */
#ifndef _ZIA_STAGED_H
#define _ZIA_STAGED_H

#include <linux/fs.h>

/* How many blocks go to the lower file in one write. */
#define ZIA_STAGE_BATCH	32

enum zia_origin {
	ZIA_FROM_WRITE,		/* its writer waits, and takes it back if it cannot be written */
	ZIA_FROM_MAPPING,	/* it is the only copy of data that has been accepted */
};

/* Pages for ciphertext, with stale ciphertext in them. Allocation does not fail. */
struct page *zia_block_alloc(void);
void zia_block_free(struct page *block);
void zia_blocks_exit(void);

/*
 * Under the lock of folio @index, with the tag key held. Takes over @block, which
 * stands for @size bytes.
 */
void zia_staged_add(struct inode *inode, pgoff_t index, struct page *block, unsigned int size,
		    enum zia_origin origin);
/* Under the same lock. For put_page(); NULL if there is none. */
struct page *zia_staged_get(struct inode *inode, pgoff_t index, unsigned int *size);

/* The rest of these need lower_lock, or an inode that nobody else can reach. */

/* Takes over @block, a copy of the lower one, and stages it unless a newer one is. */
void zia_staged_offer(struct inode *inode, pgoff_t index, struct page *block, unsigned int size);
/* Writes blocks *@first to @last. A failure leaves *@first at the first that is still staged. */
int zia_staged_flush(struct inode *inode, struct file *lower, pgoff_t *first, pgoff_t last);
/* Drops the block if it is ZIA_FROM_WRITE, and says whether it did. */
bool zia_staged_revoke(struct inode *inode, pgoff_t index);
void zia_staged_discard(struct inode *inode, pgoff_t first, pgoff_t last);
void zia_staged_truncate(struct inode *inode, loff_t size);

/*
 * Takes lower_lock itself. Writes all that is staged, and leaves the length and
 * the times as they should be. Writeback will try again whatever fails.
 */
int zia_staged_save(struct inode *inode);

#endif /* _ZIA_STAGED_H */
