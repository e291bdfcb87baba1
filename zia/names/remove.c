// SPDX-License-Identifier: GPL-2.0-only
/*
 * Removing names. A directory may look empty while the lower one holds entries that
 * are foreign, or that a damaged key cannot open. It is then set aside under a hidden
 * name: they do not hinder the removal, and nobody loses them.
 */

#include <linux/random.h>

#include "access.h"
#include "base/compat.h"
#include "core/dentry.h"
#include "core/update.h"
#include "entry.h"
#include "grant.h"
#include "lower/listing.h"
#include "name.h"
#include "operations.h"
#include "remove.h"

struct scan {
	struct inode *victim;
	int key_err;
	bool orphans, has_foreign;
};

/* Not every file system gives a type in its listings. */
static bool is_symlink(struct inode *dir, const struct zia_listed *entry)
{
	struct dentry *lower;
	bool is_one;

	if (entry->type != DT_UNKNOWN)
		return entry->type == DT_LNK;
	lower = zia_hidden_lookup(dir->i_sb, zia_inode(dir)->lower, entry->name);
	if (IS_ERR(lower))
		return false;
	is_one = d_is_symlink(lower);
	dput(lower);
	return is_one;
}

static bool is_orphan(struct inode *dir, const struct zia_listed *entry)
{
	return (str_has_prefix(entry->name, ZIA_SIDECAR_PREFIX) ||
		str_has_prefix(entry->name, ZIA_GRANT_PREFIX) ||
		!strcmp(entry->name, ZIA_TEMPORARY)) && is_symlink(dir, entry);
}

static int scan_entry(const struct zia_listed *entry, void *data)
{
	struct scan *scan = data;
	struct zia_plain_name plain;
	int err;

	if (!strcmp(entry->name, ZIA_KEYFILE) && is_symlink(scan->victim, entry))
		return 0;
	if (is_orphan(scan->victim, entry)) {
		scan->orphans = true;
		return 0;
	}
	err = scan->key_err ?: zia_dir_ready(scan->victim) ?:
	      zia_name_decrypt(&plain, scan->victim, entry->name, entry->len);
	if (!err) {
		zia_name_wipe(&plain);
		return -ENOTEMPTY;
	}
	if (err != -EBADMSG && err != -EIO)
		return err;
	if (err == -EIO)
		scan->key_err = err;
	scan->has_foreign = true;
	return 0;
}

static int remove_orphan(const struct zia_listed *entry, void *data)
{
	struct inode *victim = data;

	if (is_orphan(victim, entry))
		zia_hidden_remove(victim->i_sb, zia_inode(victim)->lower, entry->name);
	return 0;
}

static int set_aside(struct inode *dir, struct dentry *lower)
{
	struct zia_hidden_name name;
	u8 id[ZIA_ID_SIZE];

	get_random_bytes(id, sizeof(id));
	zia_hidden_name(&name, ZIA_LOST_PREFIX, id);
	return zia_tree_move(zia_inode(dir)->lower, lower, name.text, RENAME_NOREPLACE);
}

/* The VFS has locked both directories, and has checked that the caller may remove @dentry. */
int zia_removal_begin(struct zia_removal *removal, struct inode *dir, struct dentry *dentry)
{
	struct inode *victim = d_inode(dentry);
	struct dentry *lower = zia_inode(victim)->lower;
	struct scan scan = { .victim = victim };
	struct super_block *sb = dir->i_sb;
	ssize_t size;
	int err;

	*removal = (struct zia_removal){};
	if (READ_ONCE(lower->d_parent) != zia_inode(dir)->lower)
		return -ESTALE;
	/* The caller will not wait for a set other than the parent's, so its entries all count. */
	if (!zia_dir_accepts(dir, zia_newest_key(victim)->set) ||
	    !zia_dir_accepts(dir, zia_inode_set(victim)))
		scan.key_err = zia_access_check(victim) ? -ENOTEMPTY : 0;
	err = zia_listing_each(sb, lower, scan_entry, &scan);
	if (err)
		return err;
	if (scan.has_foreign) {
		removal->set_aside = true;
		return set_aside(dir, lower);
	}
	if (scan.orphans)
		zia_listing_each(sb, lower, remove_orphan, victim);

	size = zia_hidden_read(sb, lower, ZIA_KEYFILE, &removal->keyfile, sizeof(removal->keyfile));
	if (size == -ENOENT)
		return 0;
	if (size < 0 && size != -EIO)
		return size;
	removal->size = max(size, 0);
	return zia_hidden_remove(sb, lower, ZIA_KEYFILE);
}

/* @lower is the negative dentry of the name that the directory had, if it was set aside. */
void zia_removal_undo(const struct zia_removal *removal, struct inode *dir, struct dentry *dentry,
		      struct dentry *lower)
{
	struct zia_inode *victim = zia_inode(d_inode(dentry));
	struct dentry *parent = zia_inode(dir)->lower;
	int err = 0;

	if (removal->set_aside) {
		zia_tree_rename(parent, victim->lower, parent, lower, RENAME_NOREPLACE);
		d_drop(dentry);
	} else if (removal->size) {
		err = zia_dir_write_hidden(&victim->vfs, ZIA_KEYFILE, &removal->keyfile,
					   removal->size);
	}
	/* No name may be made under a key that is not on the disk. */
	if (err)
		set_bit(ZIA_DAMAGED, &victim->flags);
}

/* The inode is dead, even if its lower one lives on and is brought back. */
void zia_removal_end(struct inode *victim)
{
	remove_inode_hash(victim);
	spin_lock(&victim->i_lock);
	clear_nlink(victim);
	spin_unlock(&victim->i_lock);
}

static int remove_lower(struct inode *dir, struct dentry *lower)
{
	struct dentry *parent = zia_inode(dir)->lower;
	int err;

	err = zia_tree_lock_parent(parent, lower);
	if (err)
		return err;
	/* With a second reference the dentry is unhashed, and keeps its inode for open files. */
	dget(lower);
	if (d_is_dir(lower))
		err = vfs_rmdir(&nop_mnt_idmap, d_inode(parent), lower, NULL);
	else
		err = vfs_unlink(&nop_mnt_idmap, d_inode(parent), lower, NULL);
	zia_tree_unlock(parent);
	dput(lower);
	return err;
}

static int remove_directory(struct inode *dir, struct dentry *dentry)
{
	struct zia_removal removal;
	int err;

	err = zia_removal_begin(&removal, dir, dentry);
	if (err)
		return err;
	err = removal.set_aside ? 0 : remove_lower(dir, zia_lower_dentry(dentry));
	if (err) {
		zia_removal_undo(&removal, dir, dentry, NULL);
		return err;
	}
	zia_grant_revoke(dir, &dentry->d_name, zia_inode_set(d_inode(dentry)));
	zia_removal_end(d_inode(dentry));
	return 0;
}

static int remove_file(struct inode *dir, struct dentry *dentry)
{
	int err = remove_lower(dir, zia_lower_dentry(dentry));

	zia_inode_refresh(d_inode(dentry));
	return err;
}

static int remove_entry(struct inode *dir, struct dentry *dentry,
			int (*remove_object)(struct inode *dir, struct dentry *dentry))
{
	struct zia_hidden_name sidecar;
	int err;

	err = zia_change_begin(dir);
	if (err)
		return err;
	zia_sidecar_of(&sidecar, zia_lower_dentry(dentry));
	err = remove_object(dir, dentry);
	if (!err) {
		zia_sidecar_remove(dir, &sidecar);
		d_drop(dentry);
	}
	return zia_change_end(dir, dentry, err);
}

int zia_unlink(struct inode *dir, struct dentry *dentry)
{
	return remove_entry(dir, dentry, remove_file);
}

int zia_rmdir(struct inode *dir, struct dentry *dentry)
{
	return remove_entry(dir, dentry, remove_directory);
}
