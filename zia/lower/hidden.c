// SPDX-License-Identifier: GPL-2.0-only
/*
 * The lower entries that stand for no upper one. Any user may have planted
 * anything under these names, so the mounter's credentials never follow a
 * symlink, write to an existing file, or touch what has a visible name.
 */

#include <linux/file.h>
#include <linux/namei.h>

#include "base/compat.h"
#include "base/log.h"
#include "base/mount.h"
#include "hidden.h"

void zia_hidden_name(struct zia_hidden_name *name, const char *prefix, const u8 id[ZIA_ID_SIZE])
{
	size_t len = strlen(prefix);

	memcpy(name->text, prefix, len);
	zia_base64_encode(name->text + len, id, ZIA_ID_SIZE);
}

/* Makes a regular file in the store, in place of any that has the name. */
struct file *zia_hidden_create(struct super_block *sb, const char *name, umode_t mode)
{
	struct dentry *store = zia_mount(sb)->store;
	struct dentry *lower;
	struct file *file;
	int err;

	CLASS(zia_mounter, saved)(sb);
	zia_tree_lock(store);
	lower = lookup_one(&nop_mnt_idmap, &QSTR(name), store);
	if (!IS_ERR(lower) && d_is_positive(lower)) {
		err = vfs_unlink(&nop_mnt_idmap, d_inode(store), lower, NULL);
		dput(lower);
		lower = err ? ERR_PTR(err) : lookup_one(&nop_mnt_idmap, &QSTR(name), store);
	}
	err = PTR_ERR_OR_ZERO(lower) ?:
	      vfs_create(&nop_mnt_idmap, lower, mode, NULL);
	zia_tree_unlock(store);
	if (IS_ERR(lower))
		return ERR_CAST(lower);
	file = err ? ERR_PTR(err) : zia_tree_open(sb, lower, O_RDWR);
	dput(lower);
	return file;
}

/* Never gives a negative dentry. */
struct dentry *zia_hidden_lookup(struct super_block *sb, struct dentry *dir, const char *name)
{
	CLASS(zia_mounter, saved)(sb);
	return lookup_one_positive_unlocked(&nop_mnt_idmap, &QSTR(name), dir);
}

/* Decodes a symlink's target. -ENOENT: there is none. -EIO: it is damaged. */
ssize_t zia_hidden_read(struct super_block *sb, struct dentry *dir, const char *name, void *data,
			size_t room)
{
	DEFINE_DELAYED_CALL(done);
	struct dentry *link;
	const char *target;
	ssize_t len;

	CLASS(zia_mounter, saved)(sb);
	link = lookup_one_positive_unlocked(&nop_mnt_idmap, &QSTR(name), dir);
	if (IS_ERR(link))
		return PTR_ERR(link);
	target = d_is_symlink(link) ? vfs_get_link(link, &done) : ERR_PTR(-EBADMSG);
	len = PTR_ERR_OR_ZERO(target) ?: zia_base64_decode(data, room, target, strlen(target));
	do_delayed_call(&done);
	dput(link);
	return len == -EBADMSG ? zia_eio(d_inode(dir), "its %s is damaged", name) : len;
}

static int not_a_symlink(struct dentry *dir, const char *name)
{
	return zia_eio(d_inode(dir), "its %s should be a symlink", name);
}

/* Removes a symlink, or a regular file of the store. */
int zia_hidden_remove(struct super_block *sb, struct dentry *dir, const char *name)
{
	struct dentry *lower;
	int err;

	CLASS(zia_mounter, saved)(sb);
	zia_tree_lock(dir);
	lower = lookup_one(&nop_mnt_idmap, &QSTR(name), dir);
	err = PTR_ERR_OR_ZERO(lower);
	if (!err) {
		if (d_is_negative(lower))
			err = -ENOENT;
		else if (d_is_symlink(lower) || dir == zia_mount(sb)->store)
			err = vfs_unlink(&nop_mnt_idmap, d_inode(dir), lower, NULL);
		else
			err = not_a_symlink(dir, name);
		dput(lower);
	}
	zia_tree_unlock(dir);
	return err;
}

/* As the caller if that is allowed, so that the symlink counts against the right quota. */
static struct dentry *make_hidden(struct super_block *sb, struct dentry *dir, const char *name,
				  const char *target)
{
	struct dentry *link = zia_tree_symlink(dir, name, target);

	if (link == ERR_PTR(-EACCES)) {
		CLASS(zia_mounter, saved)(sb);
		link = zia_tree_symlink(dir, name, target);
	}
	return link;
}

static int replace_hidden(struct super_block *sb, struct dentry *dir, const char *name,
			  const char *target)
{
	struct dentry *link = zia_hidden_lookup(sb, dir, name);
	int err;

	if (IS_ERR(link))
		return PTR_ERR(link);
	err = d_is_symlink(link) ? 0 : not_a_symlink(dir, name);
	dput(link);
	if (err)
		return err;

	zia_hidden_remove(sb, dir, ZIA_TEMPORARY);
	link = make_hidden(sb, dir, ZIA_TEMPORARY, target);
	if (IS_ERR(link))
		return PTR_ERR(link);
	CLASS(zia_mounter, saved)(sb);
	err = zia_tree_move(dir, link, name, 0);
	dput(link);
	if (err)
		zia_hidden_remove(sb, dir, ZIA_TEMPORARY);
	return err;
}

/* Makes or replaces a symlink, atomically. The upper directory is locked, or new. */
int zia_hidden_write(struct super_block *sb, struct dentry *dir, const char *name, const void *data,
		     size_t len)
{
	char target[ZIA_BASE64_UNBROKEN(ZIA_HIDDEN_MAX_DATA) + sizeof("/")];
	struct dentry *link;

	if (WARN_ON_ONCE(len > ZIA_HIDDEN_MAX_DATA))
		return -E2BIG;
	zia_base64_encode(target, data, len);
	link = make_hidden(sb, dir, name, target);
	if (link == ERR_PTR(-EEXIST))
		return replace_hidden(sb, dir, name, target);
	if (IS_ERR(link))
		return PTR_ERR(link);
	dput(link);
	return 0;
}
