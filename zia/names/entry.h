/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_ENTRY_H
#define _ZIA_ENTRY_H

#include <linux/fs.h>

int zia_change_begin(struct inode *dir);
int zia_change_end(struct inode *dir, struct dentry *dentry, int err);
int zia_entry_resolve(struct inode *dir, struct dentry *dentry);
int zia_entry_claim(struct inode *dir, struct dentry *dentry);
void zia_entry_abandon(struct inode *dir, struct dentry *dentry);

#endif /* _ZIA_ENTRY_H */
