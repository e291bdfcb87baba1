// SPDX-License-Identifier: GPL-2.0-only
/* One upper inode stands for one lower inode, and pins it, so reused numbers confuse nothing. */

#include <linux/fs.h>
#include <linux/posix_acl.h>

#include "contents/file.h"
#include "core/update.h"
#include "iget.h"
#include "operations.h"

DEFINE_CREATE_OP(create_op, zia_create);
DEFINE_MKDIR_OP(mkdir_op, zia_mkdir);
DEFINE_UPDATE_TIME_OP(update_time_op, zia_update_time);

#define COMMON_OPERATIONS			\
	.permission	= zia_permission,	\
	.getattr	= zia_getattr,		\
	.setattr	= zia_setattr,		\
	.update_time	= update_time_op,	\
	.listxattr	= zia_listxattr,	\
	.fileattr_get	= zia_fileattr_get,	\
	.fileattr_set	= zia_fileattr_set,	\
	.get_acl	= zia_get_acl,		\
	.set_acl	= zia_set_acl

static const struct inode_operations dir_operations = {
	COMMON_OPERATIONS,
	.lookup		= zia_lookup,
	.create		= create_op,
	.mkdir		= mkdir_op,
	.mknod		= zia_mknod,
	.symlink	= zia_symlink,
	.link		= zia_link,
	.tmpfile	= zia_tmpfile,
	.unlink		= zia_unlink,
	.rmdir		= zia_rmdir,
	.rename		= zia_rename,
};

static const struct inode_operations symlink_operations = {
	COMMON_OPERATIONS,
	.get_link	= zia_get_link,
};

static const struct inode_operations other_operations = {
	COMMON_OPERATIONS,
};

static void set_up(struct inode *inode, const struct zia_inode_keys *keys)
{
	struct zia_inode *zi = zia_inode(inode);
	struct inode *lower = d_inode(zi->lower);

	zi->key = keys->key;
	zi->next = keys->next;
	if (keys->next.set)
		zi->flags = BIT(ZIA_UNVERIFIED) | BIT(ZIA_REKEYED);
	if (keys->damaged)
		zi->flags = BIT(ZIA_DAMAGED);
	inode->i_ino = lower->i_ino;
	inode->i_generation = lower->i_generation;
	inode->i_acl = ACL_DONT_CACHE;
	inode->i_default_acl = ACL_DONT_CACHE;
	zia_inode_copy_attributes(inode, lower);

	inode->i_op = &other_operations;
	switch (inode->i_mode & S_IFMT) {
	case S_IFREG:
		zia_contents_init(inode);
		break;
	case S_IFDIR:
		inode->i_op = &dir_operations;
		inode->i_fop = zia_mount(inode->i_sb)->dir_operations;
		break;
	case S_IFLNK:
		inode->i_op = &symlink_operations;
		break;
	default:
		init_special_inode(inode, inode->i_mode, lower->i_rdev);
	}
}

static int stands_for(struct inode *inode, void *lower)
{
	return inode->i_private == d_inode(lower);
}

static int set_lower_inode(struct inode *inode, void *lower)
{
	inode->i_private = d_inode(lower);
	zia_inode(inode)->lower = dget(lower);
	return 0;
}

/* An inode that is in the cache keeps the keys that it has. */
static struct inode *complete_inode(struct inode *inode, const struct zia_inode_keys *keys)
{
	if (!inode)
		return ERR_PTR(-ENOMEM);
	if (inode_state_read_once(inode) & I_NEW) {
		set_up(inode, keys);
		unlock_new_inode(inode);
	} else {
		zia_inode_refresh(inode);
	}
	return inode;
}

struct inode *zia_inode_get(struct super_block *sb, struct dentry *lower,
			    const struct zia_inode_keys *keys)
{
	unsigned long hash = (unsigned long)d_inode(lower);

	return complete_inode(iget5_locked(sb, hash, stands_for, set_lower_inode, lower), keys);
}

/* The same, with no allocation. Takes over @spare, which is from new_inode(). */
struct inode *zia_inode_get_with(struct inode *spare, struct dentry *lower,
				 const struct zia_inode_keys *keys)
{
	unsigned long hash = (unsigned long)d_inode(lower);
	struct inode *inode = inode_insert5(spare, hash, stands_for, set_lower_inode, lower);

	if (inode != spare)
		iput(spare);
	return complete_inode(inode, keys);
}
