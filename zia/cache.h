/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The contents of regular files, as the rest of the module sees them.
 *
 * The upper page cache holds plaintext, and the lower one ciphertext. Between
 * them is each file's queue of staged blocks: ciphertext that the lower file has
 * not taken yet. Nobody holds a page of plaintext or a cipher while calling the
 * lower file system or waiting for a token, so securing waits for neither.
 *
 * Lock order: i_rwsem, header_lock, invalidate_lock, lower_lock, a folio's
 * lock, cipher_lock, the set's lock.
 */
#ifndef _ZIA_CACHE_H
#define _ZIA_CACHE_H

#include <linux/fs.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>
#include <ncr/directory.h>

#define ZIA_DEFAULT_TTL	60
#define ZIA_MAX_TTL	(7 * 24 * 60 * 60)

struct zia_key;
struct zia_set;

/* Read without a lock. */
struct zia_mount_cache {
	unsigned int ttl;		/* plaintext_ttl, in seconds */
	bool screen_locked;
};

struct zia_set_cache {
	spinlock_t lock;		/* for the lists and @stopped */
	struct list_head active;	/* files that may have a cipher or plaintext */
	struct list_head unsettled;	/* files that @settle owes a visit, each with a reference */
	bool stopped;			/* the unmount has begun, so no work may be queued */
	unsigned long flags;		/* ZIA_SET_* */
	struct delayed_work age;
	unsigned long keys_aged;	/* in jiffies; belongs to @age */
	struct work_struct settle;
};

enum {
	ZIA_SET_AGEING,			/* @age is queued or running */
	ZIA_SET_USED,			/* someone has passed the gate since @age last ran */
};

struct zia_inode_cache {
	struct mutex header_lock;	/* for the next four */
	bool has_header;
	struct ncr_dirkey dirkey;
	u8 nonce[NCR_FILE_NONCE_SIZE];
	unsigned int opens;

	/* Shared for making plaintext and for using @cipher. Its holders wait for nothing. */
	struct rw_semaphore cipher_lock;
	struct crypto_skcipher *cipher;	/* under @cipher_lock; kept while any page is dirty */
	bool closing;			/* under @cipher_lock: no more plaintext may be made */

	struct mutex lower_lock;	/* for changing the lower file's data, length or times */
	struct xarray staged;		/* entries are added under their folio's lock */
	/*
	 * Where the data ends: i_size, or further while a write is on its way to the
	 * lower file. Changed under i_rwsem.
	 */
	loff_t end;

	struct list_head active;	/* this and the rest are under the set's lock */
	unsigned int visitors;		/* of the set's active list; they keep the file on it */
	struct list_head unsettled;
	struct list_head cold;		/* ranges that the lower cache should read again */
};

struct zia_cache_stats {
	unsigned long plaintext_pages;
	unsigned long staged_pages;
	unsigned long ciphers;
	/* In all mounts: pages that have left the cache, but that someone still holds. */
	unsigned long held_pages;
};

int zia_cache_module_init(void);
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

/* For every inode: from ->alloc_inode, and from ->evict_inode just before clear_inode(). */
void zia_cache_init_inode(struct inode *inode);
void zia_cache_evict(struct inode *inode);

/* Gives a new regular inode its file operations and i_size, which is the truth from then on. */
void zia_contents_init(struct inode *inode);
/* The size of the contents of a lower file that is @length bytes long. */
loff_t zia_contents_size(loff_t length);
/* Under i_rwsem, once the caller is checked. Sets the times too. -EAGAIN: the key is away. */
int zia_contents_truncate(struct inode *inode, loff_t size);
/* Held around any other change of a regular lower file's times, which writeback preserves. */
void zia_contents_lock_times(struct inode *inode);
void zia_contents_unlock_times(struct inode *inode);

/*
 * For a rekey, under i_rwsem. Freezing gives -EBUSY if the file is open or
 * mapped. Otherwise it saves and forgets all that is cached, and holds off opens.
 */
int zia_contents_freeze(struct inode *inode);
void zia_contents_thaw(struct inode *inode);
/* Writes a frozen file's lower form under @key to the empty @to, with the same holes. */
int zia_contents_reencrypt(struct inode *inode, const struct zia_key *key, struct file *to);

#endif /* _ZIA_CACHE_H */
