/* SPDX-License-Identifier: GPL-2.0-only */
/* The first block of a lower file, which names the file's key. */
#ifndef _ZIA_HEADER_H
#define _ZIA_HEADER_H

#include <linux/fs.h>

struct zia_key;
struct zia_tags;

/* Under header_lock. An empty lower file needs no header. -EIO: it is torn or damaged. */
int zia_header_load(struct inode *inode, struct file *lower);
/* Under i_rwsem, before any change. Loads the header, or writes one if the lower file is empty. */
int zia_header_ensure(struct inode *inode, struct file *lower);
/*
 * Writes a header for @key to the empty file @to, and gives its fresh nonce. If that
 * succeeds, @tags are those of the new file, and the caller holds their key.
 */
int zia_header_write(struct file *to, const struct zia_key *key, u8 *nonce, struct zia_tags *tags);
/* Under header_lock, once nothing is cached or staged. */
void zia_header_forget(struct inode *inode);

#endif /* _ZIA_HEADER_H */
