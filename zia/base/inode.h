/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_INODE_H
#define _ZIA_INODE_H

#include <linux/fs.h>
#include <linux/path.h>
#include <linux/sizes.h>
#include <linux/xarray.h>

#include "mount.h"
#include "set.h"
#include "tags.h"

/* Bits of zia_inode.flags. All are for directories. */
enum {
	ZIA_DAMAGED,		/* it has no usable keyfile, and stands under its parent's set */
	ZIA_UNVERIFIED,		/* its keyfile names a next key, which is not yet authenticated */
	ZIA_REKEYED,		/* negative dentries in it may stand for names under an old key */
};

struct zia_inode_cache {
	struct mutex header_lock;	/* for the header on disk, and for the next three */
	unsigned int opens;
	struct folio *marker;		/* see range.h */
	bool was_writable;		/* it has been opened so */
	bool is_image;			/* a kernel thread uses it: see image.h; no lock */
	errseq_t lower_errors;		/* the last that has been passed on; under i_lock */
	/* Holds the blocks, until a rekey can copy them back. Changed under @header_lock. */
	struct file *redo;

	/* For making @cipher. While the file is open, the next three change under both locks. */
	struct mutex load_lock;
	bool has_header;
	struct ncr_dirkey dirkey;
	u8 nonce[NCR_FILE_NONCE_SIZE];

	/* Shared for making plaintext and for using @cipher; exclusive for the next four. */
	struct rw_semaphore cipher_lock;
	struct crypto_skcipher *cipher;
	bool closing;			/* no more plaintext may be made */
	bool shelved;			/* its plaintext may stay, though @cipher has gone */
	unsigned int losses;		/* how often @cipher has become unusable */
	unsigned long cipher_used;	/* in jiffies; no lock */

	struct mutex lower_lock;	/* for changing the lower file's data, length or times */
	bool overlong;			/* under @lower_lock: it still ends in old filler */
	struct zia_tags tags;
	struct xarray staged;		/* entries are added under their folio's lock */
	unsigned long staged_count;	/* under its lock */
	pgoff_t spare_slot;		/* may be reserved in it; under @lower_lock */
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
	struct list_head pending;
	struct list_head unsealed;
	struct list_head cold;		/* runs of blocks that the lower cache should read again */
};

struct zia_inode {
	/* One of the lower inode's names, which may have been unlinked. Constant. */
	struct dentry *lower;
	/*
	 * A directory's own key. For the rest, the object's set, and a key for
	 * new envelopes. Only a rekey changes it, under i_rwsem and i_lock, and
	 * never while a regular file is open.
	 */
	struct zia_key key;
	/* The key that a directory is moving to; its set is NULL if none. Locked as @key. */
	struct zia_key next;
	unsigned long flags;
	/* Writes of hidden entries, under i_rwsem; and how many are durable, with no lock. */
	unsigned int hidden_written, hidden_synced;
	struct zia_inode_cache cache;
	struct inode vfs;
};

static inline struct zia_inode *zia_inode(const struct inode *inode)
{
	return container_of(inode, struct zia_inode, vfs);
}

static inline struct zia_set *zia_inode_set(const struct inode *inode)
{
	return READ_ONCE(zia_inode(inode)->key.set);
}

static inline struct zia_tags *zia_tags(const struct inode *inode)
{
	return &zia_inode(inode)->cache.tags;
}

/* Such a file's header and keys take about as much memory as its contents. */
static inline bool zia_is_small(const struct inode *inode)
{
	return i_size_read(inode) <= SZ_64K;
}

static inline bool zia_has_staged(const struct inode *inode)
{
	/* Pairs with count_staged(). */
	return smp_load_acquire(&zia_inode(inode)->cache.staged_count);
}

static inline struct zia_set *zia_file_set(const struct file *file)
{
	return zia_inode_set(file_inode(file));
}

static inline struct inode *zia_lower_inode(const struct inode *inode)
{
	return d_inode(zia_inode(inode)->lower);
}

/* Borrowed from the inode. */
static inline struct path zia_lower_path(const struct inode *inode)
{
	return (struct path){
		.mnt = zia_mount(inode->i_sb)->lower,
		.dentry = zia_inode(inode)->lower,
	};
}

/* Whether an object of @set belongs in @dir with no grant. */
static inline bool zia_dir_accepts(const struct inode *dir, const struct zia_set *set)
{
	return set == zia_inode_set(dir) || set == READ_ONCE(zia_inode(dir)->next.set);
}

/* The key for whatever is made in @inode, or attached to it. Under its i_rwsem. */
static inline const struct zia_key *zia_newest_key(const struct inode *inode)
{
	const struct zia_inode *zi = zia_inode(inode);

	return zi->next.set ? &zi->next : &zi->key;
}

/* What a new inode starts with. */
struct zia_inode_keys {
	struct zia_key key;
	struct zia_key next;
	bool damaged;
};

#endif /* _ZIA_INODE_H */
