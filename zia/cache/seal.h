/* SPDX-License-Identifier: GPL-2.0-only */
/* Sealing files that have changed. Many at a time share their waits for the disk. */
#ifndef _ZIA_SEAL_H
#define _ZIA_SEAL_H

#include <linux/fs.h>

struct zia_mount_cache;

void zia_seal_init(struct zia_mount_cache *mount);
/* Has a worker seal the file, if that is due. Never sleeps. */
void zia_seal_soon(struct inode *inode);
/* Waits for that worker. */
void zia_seal_wait(struct zia_mount_cache *mount);
/* Under i_rwsem. Saves what is staged and seals the file, durably, if it can be sealed. */
int zia_seal_now(struct inode *inode);
/* Forgets the file's tags, sealed or not. It has no cipher, and nothing is staged. */
void zia_seal_abandon(struct inode *inode);

#endif /* _ZIA_SEAL_H */
