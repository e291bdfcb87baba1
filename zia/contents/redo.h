/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_REDO_H
#define _ZIA_REDO_H

#include <linux/fs.h>

#include "lower/envelope.h"

int zia_redo_count(struct super_block *sb);
int zia_redo_convert(struct inode *inode, const struct zia_key *key);
int zia_redo_load(struct inode *inode, const struct zia_envelope *header);
loff_t zia_redo_length(struct inode *inode);
int zia_redo_finish(struct inode *inode);
int zia_redo_complete(struct inode *inode);
void zia_redo_release(struct inode *inode);

/*
 * For a rekey, under i_rwsem. Freezing gives -EBUSY if the file is open or
 * mapped. Otherwise it saves and forgets all that is cached, and holds off opens.
 */
int zia_contents_freeze(struct inode *inode);
void zia_contents_thaw(struct inode *inode);
/* Writes a frozen file's lower form under @key to the empty @to, with the same holes. */
int zia_contents_reencrypt(struct inode *inode, const struct zia_key *key, struct file *to);

#endif /* _ZIA_REDO_H */
