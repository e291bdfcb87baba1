/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_KEYFILE_H
#define _ZIA_KEYFILE_H

#include "base/inode.h"
#include "lower/envelope.h"

/* As on disk. Except during a rekey, it ends after @key. */
struct zia_keyfile {
	struct zia_keyref key;
	struct zia_keyref next;
	u8 mac[NCR_SIV_SIZE];
	u8 next_mac[NCR_SIV_SIZE];
};

int zia_keyfile_read(struct super_block *sb, struct dentry *lower, struct zia_set *likely,
		     struct zia_inode_keys *keys);
int zia_keyfile_write(struct super_block *sb, struct dentry *lower, const struct zia_key *key,
		      const struct zia_key *next);
int zia_dir_ready(struct inode *dir);

#endif /* _ZIA_KEYFILE_H */
