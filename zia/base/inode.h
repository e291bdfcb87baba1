/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_INODE_H
#define _ZIA_INODE_H

#include <linux/fs.h>
#include <linux/path.h>

#include "cache/cache.h"
#include "mount.h"
#include "set.h"

/* Bits of zia_inode.flags. All are for directories. */
enum {
	ZIA_DAMAGED,		/* it has no usable keyfile, and stands under its parent's set */
	ZIA_UNVERIFIED,		/* its keyfile names a next key, which is not yet authenticated */
	ZIA_REKEYED,		/* negative dentries in it may stand for names under an old key */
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

struct inode *zia_inode_get(struct super_block *sb, struct dentry *lower,
			    const struct zia_inode_keys *keys);
struct inode *zia_inode_get_with(struct inode *spare, struct dentry *lower,
				 const struct zia_inode_keys *keys);
void zia_inode_set_keys(struct inode *inode, const struct zia_key *key, const struct zia_key *next);
int zia_dir_write_hidden(struct inode *dir, const char *name, const void *data, size_t len);
void zia_inode_refresh(struct inode *inode);

#endif /* _ZIA_INODE_H */
