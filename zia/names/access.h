/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_ACCESS_H
#define _ZIA_ACCESS_H

#include <linux/fs.h>

int zia_access_check(const struct inode *inode);
int zia_access_wait(const struct inode *inode);
int zia_access_wait_locked(struct inode *inode, const struct cred *cred);
int zia_access_wait_listing(struct file *file);
int zia_restart_if_away(int err);
bool zia_same_sets(const struct inode *a, const struct inode *b);

#endif /* _ZIA_ACCESS_H */
