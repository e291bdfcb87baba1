/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_REDO_H
#define _ZIA_REDO_H

#include <linux/fs.h>

#include "lower/envelope.h"

int zia_redo_count(struct super_block *sb);
int zia_redo_convert(struct inode *inode, const struct zia_key *key);
int zia_redo_load(struct inode *inode, const struct zia_envelope *header);
int zia_redo_finish(struct inode *inode);
int zia_redo_settle(struct inode *inode);
struct file *zia_redo_get(struct inode *inode);
void zia_redo_release(struct inode *inode);

#endif /* _ZIA_REDO_H */
