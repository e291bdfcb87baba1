// SPDX-License-Identifier: GPL-2.0-only
/* Open directories. Positions are those of the lower directory. */

#include <linux/namei.h>
#include <linux/slab.h>

#include "access.h"
#include "base/compat.h"
#include "base/log.h"
#include "core/dentry.h"
#include "core/keyfile.h"
#include "lookup.h"
#include "lower/listing.h"
#include "name.h"
#include "operations.h"

#define PREFETCH_BATCH	128

/* Whoever lists a directory is likely to enter its subdirectories: fetch their keys together. */
struct prefetch {
	struct dentry *parent;
	struct zia_set *set;
	struct ncr_dirkey *keys;
	unsigned int count, room;
};

static void prefetch_flush(struct prefetch *prefetch)
{
	if (prefetch->count)
		ncr_dirkey_prefetch(prefetch->set->ncr, prefetch->keys, prefetch->count);
	prefetch->count = 0;
}

static void prefetch_add(struct prefetch *prefetch, const struct ncr_dirkey *key)
{
	if (prefetch->count == prefetch->room) {
		unsigned int room = prefetch->room ? PREFETCH_BATCH : PREFETCH_BATCH / 16;
		void *keys = krealloc_array(prefetch->keys, room, sizeof(*prefetch->keys),
					    GFP_KERNEL);

		if (!keys)
			return;
		prefetch->keys = keys;
		prefetch->room = room;
	}
	prefetch->keys[prefetch->count++] = *key;
	if (prefetch->count == PREFETCH_BATCH)
		prefetch_flush(prefetch);
}

static void prefetch_entry(struct prefetch *prefetch, const struct qstr *name,
			   const char *lower_name)
{
	struct dentry *dentry = zia_lookup_listed(prefetch->parent, *name, lower_name);
	struct zia_key key = {};

	if (IS_ERR(dentry))
		return;
	if (d_can_lookup(dentry)) {
		struct inode *inode = d_inode(dentry);

		spin_lock(&inode->i_lock);
		key = zia_inode(inode)->key;
		spin_unlock(&inode->i_lock);
	}
	dput(dentry);
	if (key.set == prefetch->set)
		prefetch_add(prefetch, &key.dirkey);
}

/* Opens the lower directory on first use, which f_pos_lock serialises. */
static struct zia_listing *listing_of(struct file *file)
{
	struct inode *dir = file_inode(file);
	struct zia_listing *listing = file->private_data;
	int err;

	if (listing)
		return listing;
	listing = kmalloc(sizeof(*listing), GFP_KERNEL_ACCOUNT);
	if (!listing)
		return ERR_PTR(-ENOMEM);
	err = zia_listing_open(listing, dir->i_sb, zia_inode(dir)->lower);
	if (err) {
		kfree(listing);
		return ERR_PTR(err);
	}
	file->private_data = listing;
	return listing;
}

/* Returns 1 if the caller has no more room. */
static int emit_entry(struct dir_context *context, struct inode *dir,
		      const struct zia_listed *entry, struct prefetch *prefetch)
{
	struct zia_plain_name plain __uninitialized;
	bool taken;
	int err;

	context->pos = entry->pos;
	if (name_is_dot_dotdot(entry->name, entry->len))
		return !dir_emit(context, entry->name, entry->len, entry->ino, entry->type);
	err = zia_name_decrypt(&plain, dir, entry->name, entry->len);
	if (err)
		return err == -EBADMSG ? 0 : err;
	taken = dir_emit(context, plain.text, plain.name.len, entry->ino, entry->type);
	if (taken && (entry->type == DT_DIR || entry->type == DT_UNKNOWN) &&
	    !ncr_set_is_local(prefetch->set->ncr))
		prefetch_entry(prefetch, &plain.name, entry->name);
	zia_name_wipe(&plain);
	return !taken;
}

static int list_entries(struct file *file, struct dir_context *context)
{
	struct inode *dir = file_inode(file);
	const struct zia_key *key = &zia_inode(dir)->key;
	struct prefetch prefetch = { .parent = file->f_path.dentry, .set = key->set };
	const struct zia_listed *entry;
	struct zia_listing *listing;
	int err;

	/* A damaged key is an error even if there is no name to try it on. */
	err = zia_dir_ready(dir) ?: zia_explain(ncr_dirkey_load(key->set->ncr, &key->dirkey),
						zia_lower_inode(dir), ZIA_BAD_DIRKEY);
	if (err)
		return err;
	listing = listing_of(file);
	if (IS_ERR(listing))
		return PTR_ERR(listing);

	while ((entry = zia_listing_peek(listing))) {
		err = PTR_ERR_OR_ZERO(entry) ?: emit_entry(context, dir, entry, &prefetch);
		if (err)
			break;
		zia_listing_advance(listing);
	}
	context->pos = zia_listing_tell(listing);
	prefetch_flush(&prefetch);
	kfree(prefetch.keys);
	return min(err, 0);
}

int zia_iterate(struct file *file, struct dir_context *context)
{
	const struct zia_listing *listing = file->private_data;

	if (listing && listing->ended)
		return 0;
	return zia_access_wait_listing(file) ?: zia_restart_if_away(list_entries(file, context));
}

loff_t zia_dir_llseek(struct file *file, loff_t offset, int whence)
{
	struct zia_listing *listing;

	if (whence == SEEK_CUR) {
		if (!offset)
			return file->f_pos;
		offset += file->f_pos;
		whence = SEEK_SET;
	}
	listing = listing_of(file);
	if (IS_ERR(listing))
		return PTR_ERR(listing);
	offset = zia_listing_seek(listing, offset, whence);
	if (offset >= 0)
		file->f_pos = offset;
	return offset;
}

int zia_dir_fsync(struct file *file, loff_t start, loff_t end, int datasync)
{
	struct inode *dir = file_inode(file);

	return zia_tree_sync(dir->i_sb, zia_inode(dir)->lower) ?:
	       zia_dentry_sync(file->f_path.dentry);
}

int zia_dir_release(struct inode *dir, struct file *file)
{
	if (file->private_data)
		zia_listing_close(file->private_data);
	kfree(file->private_data);
	return 0;
}
