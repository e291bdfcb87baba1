// SPDX-License-Identifier: GPL-2.0-only
/* Moves an object that is not a directory to its parent's next key. It can be repeated. */

#include <crypto/utils.h>
#include <linux/slab.h>

#include "contents/redo.h"
#include "convert.h"
#include "core/update.h"
#include "lower/hidden.h"
#include "lower/listing.h"
#include "names/symlink.h"
#include "names/xattr.h"

/* The rekey was begun by someone entitled to, but another link may lie outside its reach. */
static int may_convert(struct inode *inode)
{
	struct inode *lower = zia_lower_inode(inode);

	if (IS_IMMUTABLE(lower) || IS_APPEND(lower))
		return -EPERM;
	if (lower->i_nlink <= 1 || inode_owner_or_capable(&nop_mnt_idmap, lower))
		return 0;
	return inode_permission(&nop_mnt_idmap, lower, MAY_WRITE) ? -EPERM : 0;
}

/* For anything but a directory or a symlink. Its directory need not be locked. */
int zia_convert_file(struct inode *inode, struct zia_set *old, const struct zia_key *key)
{
	int err;

	inode_lock(inode);
	if (zia_inode_set(inode) != old) {
		err = zia_xattrs_convert(inode, old, key) ?: zia_redo_complete(inode);
	} else {
		err = may_convert(inode) ?: zia_xattrs_convert(inode, old, key) ?:
		      zia_redo_complete(inode);
		if (!err && S_ISREG(inode->i_mode))
			err = zia_redo_convert(inode, key);
		else if (!err)
			zia_inode_set_keys(inode, key, NULL);
	}
	inode_unlock(inode);
	return err;
}

/*
 * A symlink cannot be changed, so each of its names is given to a successor. While
 * some are still to come, the store has a link to that, named after the old nonce.
 */
struct relink {
	struct inode *dir;
	struct dentry *old;
	char *target;
	struct zia_hidden_name kept;
};

/* The store's owner may have put anything there. */
static int check_successor(const struct relink *job, struct dentry *link)
{
	const struct inode *old = d_inode(job->old), *new = d_inode(link);
	size_t len = strlen(job->target);
	char *target;
	bool same;

	if (!d_is_symlink(link) || !uid_eq(old->i_uid, new->i_uid) ||
	    !gid_eq(old->i_gid, new->i_gid))
		return -EBADMSG;
	target = zia_symlink_decrypt(job->dir->i_sb, link, zia_inode(job->dir)->next.set);
	if (IS_ERR(target))
		return PTR_ERR(target);
	same = strlen(target) == len && !crypto_memneq(target, job->target, len);
	kfree_sensitive(target);
	return same ? 0 : -EBADMSG;
}

/* These two give the successor a temporary name in the directory. NULL: there is none yet. */
static struct dentry *find_successor(const struct relink *job)
{
	struct super_block *sb = job->dir->i_sb;
	struct dentry *kept = zia_hidden_lookup(sb, zia_mount(sb)->store, job->kept.text), *link;
	int err;

	if (IS_ERR(kept))
		return kept == ERR_PTR(-ENOENT) ? NULL : kept;
	err = check_successor(job, kept);
	if (!err)
		link = zia_tree_link(zia_inode(job->dir)->lower, ZIA_TEMPORARY, kept);
	else if (err == -EBADMSG || err == -EIO)
		link = ERR_PTR(zia_hidden_remove(sb, zia_mount(sb)->store, job->kept.text));
	else
		link = ERR_PTR(err);
	dput(kept);
	return link;
}

static int keep_successor(const struct relink *job, struct dentry *link)
{
	struct dentry *kept = zia_tree_link(zia_mount(job->dir->i_sb)->store, job->kept.text, link);

	if (IS_ERR(kept))
		return PTR_ERR(kept);
	dput(kept);
	return 0;
}

static struct dentry *make_successor(const struct relink *job)
{
	char *sealed = zia_symlink_seal(&zia_inode(job->dir)->next, job->target);
	struct dentry *link;
	int err;

	if (IS_ERR(sealed))
		return ERR_CAST(sealed);
	link = zia_tree_symlink(zia_inode(job->dir)->lower, ZIA_TEMPORARY, sealed);
	kfree(sealed);
	if (IS_ERR(link))
		return link;
	err = zia_tree_copy_owner(link, job->old) ?: zia_xattrs_copy(job->old, link);
	if (!err && d_inode(job->old)->i_nlink > 1)
		err = keep_successor(job, link);
	if (!err)
		return link;
	dput(link);
	return ERR_PTR(err);
}

static int replace_symlink(const struct relink *job)
{
	struct dentry *parent = zia_inode(job->dir)->lower;
	bool is_last = d_inode(job->old)->i_nlink == 1;
	struct iattr times = zia_tree_times(parent);
	struct super_block *sb = job->dir->i_sb;
	struct dentry *link;
	int err;

	CLASS(zia_mounter, saved)(sb);
	zia_hidden_remove(sb, parent, ZIA_TEMPORARY);
	link = find_successor(job) ?: make_successor(job);
	err = PTR_ERR_OR_ZERO(link);
	if (!err) {
		err = zia_tree_rename(parent, link, parent, job->old, 0);
		dput(link);
	}
	if (err)
		zia_hidden_remove(sb, parent, ZIA_TEMPORARY);
	else if (is_last)
		zia_hidden_remove(sb, zia_mount(sb)->store, job->kept.text);
	return zia_tree_setattr(parent, times) ?: err;
}

static int convert_symlink(struct inode *dir, struct inode *inode, struct dentry *lower)
{
	struct relink job = { .dir = dir, .old = lower };
	const struct zia_inode *zi = zia_inode(dir);
	struct zia_envelope head;
	int err;

	err = zia_xattrs_convert(inode, zi->key.set, &zi->next);
	if (err || zia_inode_set(inode) != zi->key.set)
		return err;
	err = zia_symlink_head(dir->i_sb, lower, &head);
	if (err)
		return err;
	zia_hidden_name(&job.kept, ZIA_LINK_PREFIX, head.nonce);
	job.target = zia_symlink_decrypt(dir->i_sb, lower, zi->key.set);
	if (IS_ERR(job.target))
		return PTR_ERR(job.target);
	err = replace_symlink(&job);
	kfree_sensitive(job.target);
	return err;
}

/* @dir is locked. A symlink is replaced, which leaves @lower unhashed. */
int zia_convert(struct inode *dir, struct inode *inode, struct dentry *lower)
{
	int err;

	if (!S_ISLNK(inode->i_mode))
		return zia_convert_file(inode, zia_inode_set(dir), &zia_inode(dir)->next);
	inode_lock(inode);
	err = convert_symlink(dir, inode, lower);
	inode_unlock(inode);
	return err;
}

struct ending {
	struct super_block *sb;
	const struct zia_set *set;
};

static int drop_successor(const struct zia_listed *entry, void *data)
{
	const struct ending *ending = data;
	struct dentry *store = zia_mount(ending->sb)->store, *link;
	struct zia_envelope head;

	if (!str_has_prefix(entry->name, ZIA_LINK_PREFIX))
		return 0;
	link = zia_hidden_lookup(ending->sb, store, entry->name);
	if (IS_ERR(link))
		return 0;
	if (!zia_symlink_head(ending->sb, link, &head) && zia_keyref_is_of(&head.ref, ending->set))
		zia_hidden_remove(ending->sb, store, entry->name);
	dput(link);
	return 0;
}

/* A whole tree has moved to @set. Drops the links that wait for names which have been removed. */
void zia_convert_end(struct super_block *sb, const struct zia_set *set)
{
	zia_listing_each(sb, zia_mount(sb)->store, drop_successor, &(struct ending){ sb, set });
}
