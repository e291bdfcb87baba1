/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_MOUNT_H
#define _ZIA_MOUNT_H

#include <linux/cleanup.h>
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/workqueue.h>
#include <linux/zia.h>

struct ncr_key;

struct zia_mount_cache {
	unsigned int ttl;		/* plaintext_ttl, in seconds; read without a lock */
	bool screen_locked;		/* likewise */

	spinlock_t lock;		/* for the next three, and for the sets' lists */
	bool stopped;			/* the unmount has begun, so no reference may be taken */
	struct list_head pending;	/* files that wait for @writeback, each with a reference */
	struct list_head unsealed;	/* likewise for @seal */
	struct work_struct writeback;
	struct delayed_work seal;
};

/* One way in which the volume has been mounted. It lasts as long as the superblock. */
struct zia_source {
	struct list_head node;		/* in zia_mount.sources */
	struct vfsmount *disk;		/* held so that unmounting it gives EBUSY */
	struct path pin;		/* may be empty */
};

/* What has no lock named here is constant once the mount exists. */
struct zia_mount {
	struct dentry *root;		/* of the lower tree; set before anyone can find this */
	struct vfsmount *lower;		/* a private mount of @root */
	struct dentry *store;		/* the lower folder of set descriptors */
	struct file *store_lock;	/* has a shared flock on it, which keeps repairs away */
	/*
	 * The mounter's. They open lower files and keep the hidden entries. What
	 * changes a visible name or attribute runs with the caller's own.
	 */
	const struct cred *cred;

	struct list_head sources;	/* under @sources_lock */
	struct mutex sources_lock;	/* also held across a rekey's steps on the root */

	/* From key=; the rest are NULL. Only grows, under @sets_lock. */
	struct ncr_key *keks[ZIA_MAX_LOCAL_KEYS];
	struct list_head sets;		/* only grows; read under RCU or @sets_lock */
	unsigned int set_count;		/* under @sets_lock */
	struct mutex sets_lock;		/* never taken by securing */

	struct rw_semaphore live_lock;	/* keeps an unmount from starting */
	bool live;			/* under @live_lock: the dentries may be shrunk */

	errseq_t lower_errors;		/* the last that a sync has passed on; under @cache.lock */
	atomic_t redo_files;		/* at least as many as @store holds */

	const struct file_operations *dir_operations;	/* they include the ioctls */
	struct zia_mount_cache cache;
};

static inline struct zia_mount *zia_mount(const struct super_block *sb)
{
	return sb->s_fs_info;
}

/* CLASS(zia_mounter, saved)(sb) takes the mounter's credentials until the scope ends. */
DEFINE_CLASS(zia_mounter, const struct cred *, revert_creds(_T),
	     override_creds(zia_mount(sb)->cred), const struct super_block *sb)

#endif /* _ZIA_MOUNT_H */
