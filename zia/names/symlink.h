/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_SYMLINK_H
#define _ZIA_SYMLINK_H

#include "lower/envelope.h"

char *zia_symlink_seal(const struct zia_key *key, const char *target);
char *zia_symlink_decrypt(struct super_block *sb, struct dentry *lower, struct zia_set *set);
int zia_symlink_head(struct super_block *sb, struct dentry *lower, struct zia_envelope *head);
loff_t zia_symlink_size(loff_t lower_size);

#endif /* _ZIA_SYMLINK_H */
