/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_LOOKUP_H
#define _ZIA_LOOKUP_H

#include <linux/fs.h>

struct inode *zia_lookup_inode(struct inode *dir, const struct qstr *name, struct dentry *lower);
struct dentry *zia_lookup_listed(struct dentry *parent, struct qstr name, const char *lower_name);

#endif /* _ZIA_LOOKUP_H */
