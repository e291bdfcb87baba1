// SPDX-License-Identifier: GPL-2.0-only

#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/statfs.h>

#include "base/compat.h"
#include "base/inode.h"
#include "cache/cache.h"
#include "cache/seal.h"
#include "contents/redo.h"
#include "lower/tree.h"
#include "super.h"

static struct kmem_cache *inode_cache;

static struct inode *zia_alloc_inode(struct super_block *sb)
{
	struct zia_inode *zi = alloc_inode_sb(sb, inode_cache, GFP_KERNEL);

	if (!zi)
		return NULL;
	zi->lower = NULL;
	zi->key.set = NULL;
	zi->next.set = NULL;
	zi->flags = 0;
	zi->hidden_written = 1;
	zi->hidden_synced = 0;
	zia_cache_init_inode(&zi->vfs);
	return &zi->vfs;
}

static void zia_free_inode(struct inode *inode)
{
	kmem_cache_free(inode_cache, zia_inode(inode));
}

/* A linked inode stays without its names, so that a return finds its data still cached. */
static int zia_drop_inode(struct inode *inode)
{
	return inode_generic_drop(inode) || !zia_lower_inode(inode)->i_nlink;
}

static void zia_evict_inode(struct inode *inode)
{
	zia_cache_evict(inode);
	zia_redo_release(inode);
	clear_inode(inode);
	WRITE_ONCE(inode->i_private, NULL);
	dput(zia_inode(inode)->lower);
}

/* Errors go by way of s_wb_err, so that each open file's syncfs(2) gets each once. */
static int zia_sync_fs(struct super_block *sb, int wait)
{
	struct zia_mount *mount = zia_mount(sb);
	int err, lost;

	if (!wait)
		return 0;
	zia_seal_wait(&mount->cache);
	err = zia_tree_sync_all(sb);
	scoped_guard(spinlock, &mount->cache.lock)
		lost = errseq_check_and_advance(&mount->lower->mnt_sb->s_wb_err,
						&mount->lower_errors);
	if (lost)
		errseq_set(&sb->s_wb_err, lost);
	return err;
}

/* Eviction may have written since the unmount's own sync, whose result nobody gets. */
static void zia_put_super(struct super_block *sb)
{
	int err;

	if (sb_rdonly(sb))
		return;
	err = zia_sync_fs(sb, true) ?: errseq_check(&sb->s_wb_err, errseq_sample(&sb->s_wb_err));
	if (err)
		pr_err("zia: the volume on %s is unmounted with data that could not be saved: %pe\n",
		       zia_mount(sb)->lower->mnt_sb->s_id, ERR_PTR(err));
}

static int zia_statfs(struct dentry *dentry, struct kstatfs *stats)
{
	const struct path lower = zia_lower_path(d_inode(dentry));
	int err = vfs_statfs(&lower, stats);

	/* fusermount has a list of types to mount on, and programs assume least of this one. */
	stats->f_type = EXT4_SUPER_MAGIC;
	stats->f_namelen = NAME_MAX;
	stats->f_fsid = u64_to_fsid(huge_encode_dev(dentry->d_sb->s_dev));
	return err;
}

static int zia_show_options(struct seq_file *out, struct dentry *root)
{
	seq_printf(out, ",plaintext_ttl=%u", READ_ONCE(zia_mount(root->d_sb)->cache.ttl));
	return 0;
}

const struct super_operations zia_super_operations = {
	.alloc_inode	= zia_alloc_inode,
	.free_inode	= zia_free_inode,
	.drop_inode	= zia_drop_inode,
	.write_inode	= zia_cache_write_inode,
	.evict_inode	= zia_evict_inode,
	.put_super	= zia_put_super,
	.sync_fs	= zia_sync_fs,
	.statfs		= zia_statfs,
	.show_options	= zia_show_options,
};

static void init_inode_once(void *object)
{
	struct zia_inode *zi = object;

	inode_init_once(&zi->vfs);
}

int zia_super_module_init(void)
{
	inode_cache = kmem_cache_create("zia_inode", sizeof(struct zia_inode), 0,
					SLAB_RECLAIM_ACCOUNT | SLAB_ACCOUNT, init_inode_once);
	return inode_cache ? 0 : -ENOMEM;
}

void zia_super_module_exit(void)
{
	rcu_barrier();
	kmem_cache_destroy(inode_cache);
}
