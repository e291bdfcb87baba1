/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_IGET_H
#define _ZIA_IGET_H

#include "base/inode.h"

struct inode *zia_inode_get(struct super_block *sb, struct dentry *lower,
			    const struct zia_inode_keys *keys);
struct inode *zia_inode_get_with(struct inode *spare, struct dentry *lower,
				 const struct zia_inode_keys *keys);

#endif /* _ZIA_IGET_H */
