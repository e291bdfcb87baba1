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
 * mmap_lock, invalidate_lock or load_lock, a folio's lock, cipher_lock, the
 * mount's lock. The lower file system faults with its own locks held, so a fault
 * must wait for nothing that is held across a change of the lower file.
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

struct zia_mount_cache {
	unsigned int ttl;		/* plaintext_ttl, in seconds; read without a lock */
	bool screen_locked;		/* likewise */

	spinlock_t lock;		/* for the next two, and for the sets' lists */
	bool stopped;			/* the unmount has begun, so no reference may be taken */
	struct list_head unsettled;	/* files that wait for @settle, each with a reference */
	struct work_struct settle;
};

struct zia_set_cache {
	struct list_head active;	/* files that may have a cipher or plaintext */
	atomic_t used;			/* someone has passed the gate since @age last ran */
	struct delayed_work age;
	unsigned long keys_aged;	/* in jiffies; belongs to @age */
	bool flushing_images;		/* securing lets kernel threads past the gate; no lock */
	unsigned long fail_images_until;	/* in jiffies; no lock */
};

struct zia_inode_cache {
	struct mutex header_lock;	/* for the header on disk, and for the next two */
	unsigned int opens;
	struct folio *marker;		/* see range.h */
	bool is_image;			/* a kernel thread uses it: see image.h; no lock */
	errseq_t lower_errors;		/* the last that a range's sync passed on; under i_lock */
	/* Holds the blocks, until a rekey can copy them back. Changed under @header_lock. */
	struct file *redo;

	/* For making @cipher. While the file is open, the next three change under both locks. */
	struct mutex load_lock;
	bool has_header;
	struct ncr_dirkey dirkey;
	u8 nonce[NCR_FILE_NONCE_SIZE];

	/* Shared for making plaintext and for using @cipher; exclusive for the next three. */
	struct rw_semaphore cipher_lock;
	struct crypto_skcipher *cipher;	/* kept while the file has plaintext */
	bool closing;			/* no more plaintext may be made */
	unsigned int losses;		/* how often @cipher has become unusable */
	unsigned long cipher_used;	/* in jiffies; no lock */

	struct mutex lower_lock;	/* for changing the lower file's data, length or times */
	bool overlong;			/* under @lower_lock: it still ends in old filler */
	struct xarray staged;		/* entries are added under their folio's lock */
	/*
	 * Where the data ends: i_size, or further while a write is on its way to the
	 * lower file. Changed under i_rwsem.
	 */
	loff_t end;
	pgoff_t punch_start, punch_end;	/* under invalidate_lock: these blocks are becoming holes */
	const void *refused;		/* a task whose store has just found no room; no lock */
	atomic64_t touched;		/* a mapping's last write, if the lower mtime lacks it */
	unsigned long overdue;		/* pages that the last sweep could not take; no lock */

	struct list_head active;	/* this and the rest are under the mount's lock */
	unsigned int visitors;		/* of the set's active list; they keep the file on it */
	struct list_head unsettled;
	struct list_head cold;		/* runs of blocks that the lower cache should read again */
};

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

/* Gives a new regular inode its file operations and i_size, which is the truth from then on. */
void zia_contents_init(struct inode *inode);
/* The size of the contents of a lower file that is @length bytes long. */
loff_t zia_contents_size(loff_t length);
/* Corrects what the lower file has said of itself: the size, and times that it still lacks. */
void zia_contents_getattr(struct inode *inode, struct kstat *stat);
/* Under i_rwsem, once the caller is checked. Sets the times too. -EAGAIN: the key is away. */
int zia_contents_truncate(struct inode *inode, const struct iattr *attr);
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
