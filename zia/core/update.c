// SPDX-License-Identifier: GPL-2.0-only
/* Changing what an upper inode says: its attributes and its keys. */

#include <linux/fs_stack.h>

#include "lower/hidden.h"
#include "update.h"

#define MIRRORED_FLAGS	(S_SYNC | S_DIRSYNC | S_NOATIME | S_APPEND | S_IMMUTABLE)

void zia_inode_copy_attributes(struct inode *inode, const struct inode *lower)
{
	inode->i_mode = lower->i_mode;
	inode->i_uid = lower->i_uid;
	inode->i_gid = lower->i_gid;
	fsstack_copy_attr_times(inode, lower);
	if (inode->i_nlink != lower->i_nlink)
		set_nlink(inode, lower->i_nlink);
	if ((inode->i_flags ^ lower->i_flags) & MIRRORED_FLAGS)
		inode_set_flags(inode, lower->i_flags & MIRRORED_FLAGS, MIRRORED_FLAGS);
	if (is_sxid(inode->i_mode) && IS_NOSEC(inode))
		inode_set_flags(inode, 0, S_NOSEC);
}

/* The lower inode is the truth for all but a regular file's size. */
void zia_inode_refresh(struct inode *inode)
{
	spin_lock(&inode->i_lock);
	zia_inode_copy_attributes(inode, zia_lower_inode(inode));
	spin_unlock(&inode->i_lock);
}

/* @next may be NULL. */
void zia_inode_set_keys(struct inode *inode, const struct zia_key *key, const struct zia_key *next)
{
	struct zia_inode *zi = zia_inode(inode);

	lockdep_assert_held_write(&inode->i_rwsem);
	spin_lock(&inode->i_lock);
	zi->key.dirkey = key->dirkey;
	WRITE_ONCE(zi->key.set, key->set);
	if (next)
		zi->next.dirkey = next->dirkey;
	WRITE_ONCE(zi->next.set, next ? next->set : NULL);
	spin_unlock(&inode->i_lock);
}

/* Makes or replaces a hidden entry of a locked directory. */
int zia_dir_write_hidden(struct inode *dir, const char *name, const void *data, size_t len)
{
	struct zia_inode *zi = zia_inode(dir);
	int err = zia_hidden_write(dir->i_sb, zi->lower, name, data, len);

	/* Pairs with sync_hidden(). */
	smp_store_release(&zi->hidden_written, zi->hidden_written + 1);
	return err;
}
