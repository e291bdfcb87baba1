/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_UPDATE_H
#define _ZIA_UPDATE_H

#include "base/inode.h"

void zia_inode_copy_attributes(struct inode *inode, const struct inode *lower);
void zia_inode_set_keys(struct inode *inode, const struct zia_key *key, const struct zia_key *next);
int zia_dir_write_hidden(struct inode *dir, const char *name, const void *data, size_t len);
void zia_inode_refresh(struct inode *inode);

#endif /* _ZIA_UPDATE_H */
