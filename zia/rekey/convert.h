/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_CONVERT_H
#define _ZIA_CONVERT_H

#include "base/inode.h"

int zia_convert_file(struct inode *inode, struct zia_set *old, const struct zia_key *key);
int zia_convert(struct inode *dir, struct inode *inode, struct dentry *lower);
void zia_convert_end(struct super_block *sb, const struct zia_set *set);

#endif /* _ZIA_CONVERT_H */
