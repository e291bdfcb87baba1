/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_REKEY_H
#define _ZIA_REKEY_H

#include "base/inode.h"

/* The caller has passed the directory's gate, and has write access to both mounts. */
int zia_rekey_begin(struct dentry *dentry, struct zia_set *set);
int zia_rekey_entry(struct dentry *dentry, const char *name);
int zia_rekey_finish(struct dentry *dentry);
bool zia_rekey_follows_parent(struct dentry *dentry, const void *descriptor, size_t size);

#endif /* _ZIA_REKEY_H */
