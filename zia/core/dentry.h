/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_DENTRY_H
#define _ZIA_DENTRY_H

#include <linux/dcache.h>

/*
 * A dentry holds the lower one of the same name, negative or not. It is changed
 * with the parent locked, and may be read under RCU.
 */
static inline struct dentry *zia_lower_dentry(const struct dentry *dentry)
{
	return READ_ONCE(dentry->d_fsdata);
}

void zia_dentry_set_lower(struct dentry *dentry, struct dentry *lower);
int zia_dentry_sync(struct dentry *dentry);
void zia_dentries_forget(struct super_block *sb);

extern const struct dentry_operations zia_dentry_operations;

#endif /* _ZIA_DENTRY_H */
