/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_PRIVILEGES_H
#define _ZIA_PRIVILEGES_H

#include <linux/fs.h>

/* All run with the mounter's credentials. The dentries are of lower files with one owner. */
int zia_capabilities_copy(struct dentry *from, struct dentry *to);
int zia_privileges_lend(struct dentry *lower, struct dentry *redo);
int zia_privileges_limit(struct inode *inode, struct dentry *redo);

#endif /* _ZIA_PRIVILEGES_H */
