/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The contents of regular files, as the rest of the module sees them.
 *
 * The upper page cache holds plaintext, and the lower one ciphertext. Between
 * them is each file's queue of staged blocks: ciphertext that the lower file has
 * not taken yet. Nobody holds a page of plaintext or a cipher while calling the
 * lower file system or waiting for a token, so securing waits for neither.
 *
 * Lock order: i_rwsem, header_lock, lower_lock, the lower file system's locks,
 * mmap_lock, invalidate_lock or load_lock, a folio's lock, cipher_lock or the
 * tags' lock, the mount's lock. The lower file system faults with its own locks held,
 * so a fault must wait for nothing that is held across a change of the lower file.
 */
#ifndef _ZIA_CACHE_H
#define _ZIA_CACHE_H

#include <linux/fs.h>

#define ZIA_DEFAULT_TTL	60
#define ZIA_MAX_TTL	(7 * 24 * 60 * 60)

struct zia_set;

struct zia_cache_stats {
	unsigned long plaintext_pages;
	/* Pages that had to go, but that someone holds. Those of no file count in every mount. */
	unsigned long held_pages;
};

void zia_cache_module_exit(void);

/* The superblock also needs super_setup_bdi() and SB_NOSEC. */
void zia_cache_init_super(struct super_block *sb, unsigned int ttl);
void zia_cache_set_ttl(struct super_block *sb, unsigned int ttl);
/* Locking returns once the plaintext is wiped. */
void zia_cache_lock_screen(struct super_block *sb, bool locked);
void zia_cache_get_stats(struct super_block *sb, struct zia_cache_stats *stats);
/* Ends the background work. Call it before kill_anon_super(); securing still works after it. */
void zia_cache_stop(struct super_block *sb);

/* Before ncr_set_open(). */
void zia_cache_init_set(struct zia_set *set);
/* For ncr_set_ops.secure. It takes a bounded time, whatever the lower file system does. */
void zia_cache_secure(struct zia_set *set, bool closed);

/* For every inode: from ->alloc_inode, from ->evict_inode before clear_inode(). */
void zia_cache_init_inode(struct inode *inode);
void zia_cache_evict(struct inode *inode);
/* For ->write_inode. */
int zia_cache_write_inode(struct inode *inode, struct writeback_control *wbc);

#endif /* _ZIA_CACHE_H */
