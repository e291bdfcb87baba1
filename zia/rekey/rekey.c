// SPDX-License-Identifier: GPL-2.0-only
/* Moves one directory to another set. Documentation/zia-format.md gives the steps. */

#include "base/log.h"
#include "convert.h"
#include "core/keyfile.h"
#include "core/update.h"
#include "lower/listing.h"
#include "names/access.h"
#include "names/grant.h"
#include "names/lookup.h"
#include "names/name.h"
#include "names/xattr.h"
#include "rekey.h"

/* Keeps what comes after from reaching the disk without what came before. */
static int barrier_below(struct super_block *sb)
{
	return zia_tree_commits_in_order(sb) ? 0 : zia_tree_sync_all(sb);
}

/* A rekey is no modification. */
static void restore_times(struct inode *dir, struct iattr times)
{
	CLASS(zia_mounter, saved)(dir->i_sb);
	zia_tree_setattr(zia_inode(dir)->lower, times);
	zia_inode_refresh(dir);
}

static int check_usable(struct inode *dir)
{
	return IS_DEADDIR(dir) ? -ENOENT : zia_access_check(dir) ?: zia_dir_ready(dir);
}

/*
 * Whether the directory only follows its parent, which anyone in both sets may have it do.
 * Not to a local set, which would never lock, and whose key is in no escrow.
 */
bool zia_rekey_follows_parent(struct dentry *dentry, const void *descriptor, size_t size)
{
	struct dentry *parent = dget_parent(dentry);
	struct inode *dir = d_inode(parent);
	const struct zia_set *next;
	bool follows;

	inode_lock_shared(dir);
	next = zia_inode(dir)->next.set;
	follows = next && next->size == size && !memcmp(next->descriptor, descriptor, size) &&
		  !ncr_set_is_local(next->ncr) &&
		  zia_dir_accepts(dir, zia_inode_set(d_inode(dentry))) && !check_usable(dir);
	inode_unlock_shared(dir);
	dput(parent);
	return follows;
}

static int begin_locked(struct inode *dir, struct zia_set *set)
{
	struct zia_inode *zi = zia_inode(dir);
	struct iattr times = zia_tree_times(zi->lower);
	struct zia_key next = { .set = set };
	int err;

	if (zi->next.set)
		return zi->next.set == set ? 0 : -EALREADY;
	if (zi->key.set == set)
		return 0;
	if (set->version < zi->key.set->version)
		return -EALREADY;
	err = ncr_dirkey_create(set->ncr, &next.dirkey) ?:
	      zia_keyfile_write(dir->i_sb, zi->lower, &zi->key, &next);
	if (err)
		return err;
	set_bit(ZIA_REKEYED, &zi->flags);
	zia_inode_set_keys(dir, &zi->key, &next);
	restore_times(dir, times);
	return barrier_below(dir->i_sb);
}

int zia_rekey_begin(struct dentry *dentry, struct zia_set *set)
{
	struct inode *dir = d_inode(dentry);
	int err;

	inode_lock(dir);
	err = check_usable(dir) ?: begin_locked(dir, set);
	inode_unlock(dir);
	return err;
}

/* Gives a regular file back unconverted, since that takes too long to do with @dir locked. */
static struct inode *convert_named(struct inode *dir, const struct qstr *plain)
{
	struct zia_name name;
	struct dentry *lower;
	struct inode *inode;
	int err;

	err = check_usable(dir) ?: zia_inode(dir)->next.set ? 0 : -EINVAL;
	if (err)
		return ERR_PTR(err);
	lower = zia_name_resolve(&name, dir, plain);
	if (IS_ERR(lower))
		return ERR_CAST(lower);
	if (d_is_negative(lower) || d_is_dir(lower))
		inode = ERR_PTR(d_is_dir(lower) ? -EISDIR : -ENOENT);
	else
		inode = zia_lookup_inode(dir, plain, lower);
	if (!IS_ERR(inode) && !S_ISREG(inode->i_mode)) {
		err = zia_convert(dir, inode, lower);
		iput(inode);
		inode = ERR_PTR(err);
	}
	dput(lower);
	return inode;
}

int zia_rekey_entry(struct dentry *dentry, const char *name)
{
	const struct qstr plain = QSTR_INIT(name, strlen(name));
	struct inode *dir = d_inode(dentry);
	struct zia_set *old;
	struct zia_key next;
	struct inode *file;
	int err;

	inode_lock_nested(dir, I_MUTEX_PARENT);
	file = convert_named(dir, &plain);
	old = zia_inode_set(dir);
	next = zia_inode(dir)->next;
	inode_unlock(dir);
	if (IS_ERR_OR_NULL(file))
		return PTR_ERR_OR_ZERO(file);
	err = zia_convert_file(file, old, &next);
	iput(file);
	return err;
}

struct pass {
	struct inode *dir;
	bool first;
	unsigned long renamed;
};

/* A subdirectory of some third set stays as it is, under a grant from the next key. */
static int carry_subdirectory(struct inode *dir, const struct qstr *name, struct inode *child)
{
	const struct zia_inode *zi = zia_inode(dir);
	const struct zia_set *set = zia_inode_set(child);
	int err;

	if (test_bit(ZIA_DAMAGED, &zia_inode(child)->flags))
		return zia_eio(zia_lower_inode(child), ZIA_DAMAGED_DIR);
	if (set == zi->key.set || set->version < zi->next.set->version)
		return -EBUSY;
	err = zia_grant_give(dir, name, set);
	if (!err)
		zia_grant_revoke_under(dir, &zi->key, name, set);
	return err;
}

static int carry_object(struct inode *dir, const struct qstr *name, const char *lower_name)
{
	struct dentry *lower = zia_hidden_lookup(dir->i_sb, zia_inode(dir)->lower, lower_name);
	struct inode *inode;
	int err;

	if (IS_ERR(lower))
		return PTR_ERR(lower);
	inode = zia_lookup_inode(dir, name, lower);
	err = PTR_ERR_OR_ZERO(inode);
	if (!err) {
		err = d_is_dir(lower) ? carry_subdirectory(dir, name, inode) :
					zia_convert(dir, inode, lower);
		iput(inode);
	}
	dput(lower);
	return err;
}

static noinline int carry_name(struct inode *dir, const struct qstr *plain, const char *lower_name)
{
	const struct zia_inode *zi = zia_inode(dir);
	struct zia_hidden_name sidecar;
	struct zia_name name;
	struct dentry *lower;
	int err;

	err = zia_name_encrypt(&name, &zi->next, plain) ?: zia_sidecar_write(dir, &name);
	if (err)
		return err;
	lower = zia_hidden_lookup(dir->i_sb, zi->lower, lower_name);
	if (IS_ERR(lower))
		return PTR_ERR(lower);
	zia_sidecar_of(&sidecar, lower);
	CLASS(zia_mounter, saved)(dir->i_sb);
	err = zia_tree_move(zi->lower, lower, name.text, RENAME_NOREPLACE);
	dput(lower);
	if (!err)
		zia_sidecar_remove(dir, &sidecar);
	return err;
}

static int carry_entry(const struct zia_listed *entry, void *data)
{
	struct pass *pass = data;
	struct zia_plain_name plain;
	bool is_old;
	int err;

	err = zia_name_decrypt(&plain, pass->dir, entry->name, entry->len);
	if (err)
		return err == -EBADMSG ? 0 : err;
	is_old = plain.key == &zia_inode(pass->dir)->key;
	if (pass->first || is_old)
		err = carry_object(pass->dir, &plain.name, entry->name);
	if (!err && is_old) {
		err = carry_name(pass->dir, &plain.name, entry->name);
		pass->renamed++;
	}
	zia_name_wipe(&plain);
	return err;
}

/* A name that the listing skipped would be lost, so only a pass that changes nothing counts. */
static int carry_entries(struct inode *dir)
{
	struct pass pass = { .dir = dir, .first = true };
	int err;

	do {
		pass.renamed = 0;
		err = zia_listing_each(dir->i_sb, zia_inode(dir)->lower, carry_entry, &pass);
		pass.first = false;
	} while (!err && pass.renamed);
	return err;
}

static int drop_old_key(struct inode *dir)
{
	struct zia_inode *zi = zia_inode(dir);
	const struct zia_key key = zi->next;
	int err;

	err = barrier_below(dir->i_sb) ?: zia_keyfile_write(dir->i_sb, zi->lower, &key, NULL);
	if (err)
		return err;
	zia_inode_set_keys(dir, &key, NULL);
	return barrier_below(dir->i_sb);
}

static int change_over(struct inode *parent, struct dentry *dentry)
{
	struct inode *dir = d_inode(dentry);
	struct zia_set *old = zia_inode_set(dir);
	struct iattr times;
	int err;

	if (!parent || zia_inode(parent)->next.set != zia_inode(dir)->next.set)
		zia_convert_end(dir->i_sb, zia_inode(dir)->next.set);
	if (!parent)
		return drop_old_key(dir);
	times = zia_tree_times(zia_inode(parent)->lower);
	err = zia_grant_give(parent, &dentry->d_name, zia_inode(dir)->next.set) ?:
	      drop_old_key(dir);
	if (!err)
		zia_grant_revoke(parent, &dentry->d_name, old);
	restore_times(parent, times);
	return err;
}

/* @parent is NULL for the root. */
static int finish_dir(struct inode *parent, struct dentry *dentry)
{
	struct inode *dir = d_inode(dentry);
	struct zia_inode *zi = zia_inode(dir);
	struct iattr times;
	int err;

	inode_lock_nested(dir, I_MUTEX_CHILD);
	err = check_usable(dir);
	if (!err && zi->next.set) {
		times = zia_tree_times(zi->lower);
		err = carry_entries(dir) ?: zia_xattrs_convert(dir, zi->key.set, &zi->next) ?:
		      change_over(parent, dentry);
		restore_times(dir, times);
	}
	inode_unlock(dir);
	return err;
}

int zia_rekey_finish(struct dentry *dentry)
{
	struct dentry *parent;
	struct inode *above;
	int err;

	if (IS_ROOT(dentry))
		return finish_dir(NULL, dentry);
	parent = dget_parent(dentry);
	above = d_inode(parent);
	err = zia_access_wait(above);
	if (!err) {
		inode_lock_nested(above, I_MUTEX_PARENT);
		if (dentry->d_parent != parent)
			err = -EAGAIN;
		else if (d_unhashed(dentry))
			err = -ENOENT;
		else
			err = check_usable(above) ?: finish_dir(above, dentry);
		inode_unlock(above);
	}
	dput(parent);
	return err;
}
