/* SPDX-License-Identifier: GPL-2.0-only */
/* The newest kernel's interfaces, on older ones. Kbuild finds which are there. */
#ifndef _ZIA_COMPAT_H
#define _ZIA_COMPAT_H

#include <linux/fs.h>
#include <linux/fileattr.h>
#include <linux/namei.h>
#include <linux/pagemap.h>
#include <linux/uio.h>
#include <linux/workqueue.h>

#ifdef HAVE_FOLIO_BATCH_H
#include <linux/folio_batch.h>
#else
#include <linux/pagevec.h>
#endif

#ifndef HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

#ifndef HAVE_FILE_KATTR
#define file_kattr fileattr
#endif

#ifndef HAVE_FOLIO_POLICY
#undef filemap_alloc_folio
#define filemap_alloc_folio(gfp, order, ...) alloc_hooks(filemap_alloc_folio_noprof(gfp, order))
#endif

#ifdef HAVE_BULK_ARRAY
#define alloc_pages_bulk alloc_pages_bulk_array
#endif

#ifndef HAVE_COPY_FOLIO_ATOMIC
#define copy_folio_from_iter_atomic(folio, ...) \
	copy_page_from_iter_atomic(folio_page(folio, 0), __VA_ARGS__)
#endif

#ifndef HAVE_INODE_GENERIC_DROP
#define inode_generic_drop generic_drop_inode
#endif

#ifndef HAVE_INODE_STATE_READ
#define inode_state_read_once(inode) READ_ONCE((inode)->i_state)
#endif

#ifndef HAVE_NAME_IS_DOT
#define name_is_dot_dotdot is_dot_dotdot
#endif

#ifndef HAVE_SET_DEFAULT_D_OP
#define set_default_d_op(sb, operations) ((sb)->s_d_op = (operations))
#endif

#ifndef HAVE_LOOKUP_QSTR
#undef QSTR
#define QSTR(text) ((struct qstr){ .name = (text) })
#define lookup_by_text(function, idmap, qstr, dir) ({	\
	const char *text_ = (qstr)->name;		\
	function(idmap, text_, dir, strlen(text_));	\
})
#define lookup_one(...) lookup_by_text(lookup_one, __VA_ARGS__)
#define lookup_one_unlocked(...) lookup_by_text(lookup_one_unlocked, __VA_ARGS__)
#define lookup_one_positive_unlocked(...) lookup_by_text(lookup_one_positive_unlocked, __VA_ARGS__)
#endif

#ifdef HAVE_PARALLEL_QUEUE
/* Waiters are woken for any lookup that ends, and look again. */
#define d_alloc_parallel(parent, name) ({	\
	static DECLARE_WAIT_QUEUE_HEAD(queue_);	\
	d_alloc_parallel(parent, name, &queue_);\
})
#endif

#ifndef HAVE_START_CREATING
static inline void end_creating(struct dentry *child)
{
	if (IS_ERR(child))
		return;
	inode_unlock(d_inode(child->d_parent));
	dput(child);
}

/* A failure unlocks @dir and drops @dentry. */
static inline struct dentry *compat_mkdir(struct mnt_idmap *idmap, struct inode *dir,
					  struct dentry *dentry, umode_t mode, void *delegated)
{
#ifdef HAVE_MKDIR_DENTRY
	struct dentry *made = vfs_mkdir(idmap, dir, dentry, mode);
#else
	struct dentry *made = ERR_PTR(vfs_mkdir(idmap, dir, dentry, mode)) ?: dget(dentry);

	dput(dentry);
#endif
	if (IS_ERR(made))
		inode_unlock(dir);
	return made;
}

static inline int compat_create(struct mnt_idmap *idmap, struct dentry *dentry, umode_t mode,
				void *delegated)
{
	return vfs_create(idmap, d_inode(dentry->d_parent), dentry, mode, true);
}

struct compat_renamedata {
	struct mnt_idmap *mnt_idmap;
	struct dentry *old_parent, *old_dentry, *new_parent, *new_dentry;
	unsigned int flags;
};

static inline void end_renaming(struct compat_renamedata *rd)
{
	unlock_rename(rd->old_parent, rd->new_parent);
}

static inline int start_renaming_two_dentries(struct compat_renamedata *rd, struct dentry *old,
					      struct dentry *new)
{
	struct dentry *trap = lock_rename(rd->old_parent, rd->new_parent);
	int err = 0;

	if (IS_ERR(trap))
		return PTR_ERR(trap);
	if (d_unhashed(old) || old->d_parent != rd->old_parent || trap == old ||
	    d_unhashed(new) || new->d_parent != rd->new_parent || trap == new)
		err = -EINVAL;
	else if (rd->flags & RENAME_NOREPLACE && d_is_positive(new))
		err = -EEXIST;
	if (err)
		end_renaming(rd);
	rd->old_dentry = old;
	rd->new_dentry = new;
	return err;
}

static inline int compat_rename(const struct compat_renamedata *rd)
{
	struct renamedata rename = {
#ifdef HAVE_RENAME_TWO_IDMAPS
		.old_mnt_idmap = rd->mnt_idmap, .new_mnt_idmap = rd->mnt_idmap,
#else
		.mnt_idmap = rd->mnt_idmap,
#endif
#ifdef HAVE_RENAME_PARENTS
		.old_parent = rd->old_parent, .new_parent = rd->new_parent,
#else
		.old_dir = d_inode(rd->old_parent), .new_dir = d_inode(rd->new_parent),
#endif
		.old_dentry = rd->old_dentry, .new_dentry = rd->new_dentry, .flags = rd->flags,
	};

	return vfs_rename(&rename);
}

#define renamedata compat_renamedata
#define vfs_rename compat_rename
#define vfs_mkdir compat_mkdir
#define vfs_create compat_create
#define vfs_mknod(idmap, dir, dentry, mode, dev, ...) vfs_mknod(idmap, dir, dentry, mode, dev)
#define vfs_symlink(idmap, dir, dentry, target, ...) vfs_symlink(idmap, dir, dentry, target)
#define vfs_rmdir(idmap, dir, dentry, ...) vfs_rmdir(idmap, dir, dentry)
#endif

/* Each DEFINE_*_OP() makes @op, for this kernel's table, from @fn, which suits the newest's. */
#define DEFINE_SAME_OP(op, fn) static typeof(fn) *const op = fn

#ifdef HAVE_CREATE_EXCL
#define DEFINE_CREATE_OP(op, fn)							\
static int op(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry,	\
	      umode_t mode, bool excl)							\
{											\
	return fn(idmap, dir, dentry, mode);						\
}
#else
#define DEFINE_CREATE_OP DEFINE_SAME_OP
#endif

#ifdef HAVE_MKDIR_DENTRY
#define DEFINE_MKDIR_OP DEFINE_SAME_OP
#else
#define DEFINE_MKDIR_OP(op, fn)								\
static int op(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry,	\
	      umode_t mode)								\
{											\
	return PTR_ERR_OR_ZERO(fn(idmap, dir, dentry, mode));				\
}
#endif

#ifdef HAVE_FS_UPDATE_TIME
#define DEFINE_UPDATE_TIME_OP DEFINE_SAME_OP
#else
enum fs_update_time { FS_UPD_ATIME, FS_UPD_CMTIME };

#define DEFINE_UPDATE_TIME_OP(op, fn)							\
static int op(struct inode *inode, int flags)						\
{											\
	return flags & (S_MTIME | S_CTIME) ? fn(inode, FS_UPD_CMTIME, 0) :		\
	       flags & S_ATIME ? fn(inode, FS_UPD_ATIME, 0) : 0;			\
}
#endif

#ifdef HAVE_REVALIDATE_DIR
#define DEFINE_REVALIDATE_OP DEFINE_SAME_OP
#define revalidate_with(operations, ...) (operations)->d_revalidate(__VA_ARGS__)
#else
#define DEFINE_REVALIDATE_OP(op, fn)							\
static int op(struct dentry *dentry, unsigned int flags)				\
{											\
	return fn(NULL, NULL, dentry, flags);						\
}

#define revalidate_with(operations, dir, name, ...) (operations)->d_revalidate(__VA_ARGS__)
#endif

/* A copy of struct external_name, which fs/dcache.c keeps to itself. internals.c checks it. */
struct long_name {
#ifdef HAVE_SHORTNAME_STORE
	atomic_t count;
	struct rcu_head head;
#define EXTERNAL_NAME_COUNT count
#else
	union {
		atomic_t count;
		struct rcu_head head;
	};
#define EXTERNAL_NAME_COUNT u.count
#endif
	unsigned char text[];
};

#endif /* _ZIA_COMPAT_H */
