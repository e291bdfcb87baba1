// SPDX-License-Identifier: GPL-2.0-only
/*
 * Encrypts a file again in place, so that it keeps its inode and its hard links.
 * The new form goes to a redo file first. Writing the new header commits to it,
 * and from then on whoever reads that header finishes the copy.
 */

#include <linux/bvec.h>
#include <linux/file.h>
#include <linux/mount.h>
#include <linux/namei.h>
#include <linux/xattr.h>

#include "hidden.h"
#include "inode.h"
#include "listing.h"
#include "lower.h"
#include "redo.h"

#define REDO_PREFIX	"redo."

static int count_one(const struct zia_listed *entry, void *count)
{
	if (str_has_prefix(entry->name, REDO_PREFIX))
		atomic_inc(count);
	return 0;
}

/* At mount time. Unless a crash left some, reading a header costs no search for one. */
int zia_redo_count(struct super_block *sb)
{
	struct zia_mount *mount = zia_mount(sb);

	return zia_listing_each(sb, mount->store, count_one, &mount->redo_files);
}

/* The caller's RLIMIT_FSIZE must not cut this short, so it is no kernel_write(). */
static int copy_range(struct file *from, struct file *to, loff_t pos, loff_t end)
{
	struct page *page = alloc_page(GFP_KERNEL);
	int err = page ? 0 : -ENOMEM;
	struct bio_vec vec;

	while (!err && pos < end) {
		bvec_set_page(&vec, page, min_t(loff_t, end - pos, PAGE_SIZE), 0);
		err = zia_lower_read(from, page, pos) ?: zia_lower_write(to, &vec, 1, &pos);
		cond_resched();
	}
	if (page)
		put_page(page);
	return err;
}

/* The two files have the same length, and the same blocks of zeros. */
static int copy_data(struct file *from, struct file *to)
{
	loff_t start, end = 0;
	int err = 0;

	while (!err && (start = vfs_llseek(from, end, SEEK_DATA)) != -ENXIO) {
		end = start < 0 ? start : vfs_llseek(from, start, SEEK_HOLE);
		err = end < 0 ? end : copy_range(from, to, start, end);
	}
	return err;
}

static int discard(struct super_block *sb, const struct zia_envelope *header)
{
	struct zia_mount *mount = zia_mount(sb);
	struct zia_hidden_name name;
	int err;

	zia_hidden_name(&name, REDO_PREFIX, header->nonce);
	err = zia_hidden_remove(sb, mount->store, name.text);
	if (!err)
		atomic_dec(&mount->redo_files);
	return err;
}

/* A redo file is its owner's to change, who must not gain a group by that. */
static int drop_group_privilege(struct dentry *lower)
{
	const struct inode *inode = d_inode(lower);

	if (uid_eq(inode->i_uid, GLOBAL_ROOT_UID) || !(inode->i_mode & 0010))
		return 0;
	return zia_tree_setattr(lower, (struct iattr){ .ia_valid = ATTR_KILL_SGID });
}

/* The redo file must be gone for good before anything is written that it would undo. */
static int copy_back(struct file *redo, struct file *file, struct super_block *sb,
		     const struct zia_envelope *header)
{
	int err;

	err = drop_group_privilege(file->f_path.dentry) ?: vfs_fsync(file, 0) ?:
	      copy_data(redo, file) ?:
	      zia_tree_setattr(file->f_path.dentry, zia_tree_times(redo->f_path.dentry)) ?:
	      vfs_fsync(file, 0);
	return err ?: discard(sb, header) ?: zia_tree_sync(sb, zia_mount(sb)->store);
}

/* The redo file for @header, or NULL. */
static struct file *find(struct inode *inode, const struct zia_envelope *header)
{
	struct super_block *sb = inode->i_sb;
	struct zia_hidden_name name;
	struct zia_envelope found;
	struct dentry *lower;
	struct file *redo;
	ssize_t len;

	zia_hidden_name(&name, REDO_PREFIX, header->nonce);
	lower = zia_hidden_lookup(sb, zia_mount(sb)->store, name.text);
	if (IS_ERR(lower))
		return lower == ERR_PTR(-ENOENT) ? NULL : ERR_CAST(lower);

	/* The mounter's credentials must not carry one user's data into another's file. */
	len = zia_tree_read_start(sb, lower, &found, sizeof(found));
	if (len != sizeof(found) || memcmp(&found, header, sizeof(found)) ||
	    !uid_eq(d_inode(lower)->i_uid, zia_lower_inode(inode)->i_uid))
		redo = ERR_PTR(len < 0 ? len : -EIO);
	else
		redo = zia_tree_open(sb, lower, O_RDONLY);
	dput(lower);
	return redo;
}

static int replay(struct inode *inode, struct file *redo, const struct zia_envelope *header)
{
	struct file *file = zia_tree_open(inode->i_sb, zia_inode(inode)->lower, O_RDWR);
	int err;

	if (IS_ERR(file))
		return PTR_ERR(file);
	CLASS(zia_mounter, saved)(inode->i_sb);
	err = copy_back(redo, file, inode->i_sb, header);
	__fput_sync(file);
	return err;
}

/* Finishes an interrupted conversion, before the blocks under @header are used. Takes no lock. */
int zia_redo_replay(struct inode *inode, const struct zia_envelope *header)
{
	struct zia_mount *mount = zia_mount(inode->i_sb);
	struct file *redo;
	int err;

	if (likely(!atomic_read(&mount->redo_files)))
		return 0;
	redo = find(inode, header);
	if (IS_ERR_OR_NULL(redo))
		return PTR_ERR_OR_ZERO(redo);
	err = __mnt_is_readonly(mount->lower) ? -EROFS : replay(inode, redo, header);
	__fput_sync(redo);
	return err;
}

/* The same for a file that nobody is opening, under its i_rwsem. */
int zia_redo_settle(struct inode *inode)
{
	struct zia_envelope header;
	struct file *redo;
	ssize_t len;
	int err;

	if (!atomic_read(&zia_mount(inode->i_sb)->redo_files))
		return 0;
	len = zia_tree_read_start(inode->i_sb, zia_inode(inode)->lower, &header, sizeof(header));
	if (len != sizeof(header))
		return min(len, 0);
	redo = find(inode, &header);
	if (IS_ERR_OR_NULL(redo))
		return PTR_ERR_OR_ZERO(redo);
	__fput_sync(redo);
	err = zia_contents_freeze(inode);
	if (err)
		return err;
	err = zia_redo_replay(inode, &header);
	zia_contents_thaw(inode);
	return err;
}

/* Until it is whole the redo file has no name, so that a crash leaves nothing of it. */
static int publish(struct super_block *sb, struct file *redo, const struct zia_envelope *header)
{
	struct zia_mount *mount = zia_mount(sb);
	struct inode *store = d_inode(mount->store);
	struct zia_hidden_name name;
	struct dentry *lower;
	int err;

	zia_hidden_name(&name, REDO_PREFIX, header->nonce);
	zia_tree_lock(mount->store);
	lower = lookup_one_len(name.text, mount->store, strlen(name.text));
	err = PTR_ERR_OR_ZERO(lower);
	if (!err) {
		err = vfs_link(redo->f_path.dentry, &nop_mnt_idmap, store, lower, NULL);
		dput(lower);
	}
	zia_tree_unlock(mount->store);
	if (err)
		return err;
	atomic_inc(&mount->redo_files);
	return vfs_fsync(redo, 0) ?: zia_tree_sync(sb, mount->store);
}

static int commit(struct inode *inode, const struct zia_key *key, struct file *redo,
		  struct file *file)
{
	struct zia_envelope header;
	loff_t pos = 0;
	ssize_t done;
	int err;

	err = zia_contents_reencrypt(inode, key, redo) ?:
	      zia_tree_imitate(redo->f_path.dentry, file->f_path.dentry);
	if (err)
		return err;
	done = kernel_read(redo, &header, sizeof(header), &pos);
	if (done != sizeof(header))
		return done < 0 ? done : -EIO;

	err = publish(inode->i_sb, redo, &header) ?: copy_range(redo, file, 0, sizeof(header));
	if (err) {
		discard(inode->i_sb, &header);
		return err;
	}
	zia_inode_set_keys(inode, key, NULL);
	return copy_back(redo, file, inode->i_sb, &header);
}

static int rewrite(struct inode *inode, const struct zia_key *key)
{
	struct zia_mount *mount = zia_mount(inode->i_sb);
	const struct path store = { .mnt = mount->lower, .dentry = mount->store };
	struct file *redo, *file;
	int err;

	redo = zia_tree_tmpfile(&store, S_IFREG | 0600, O_NOATIME);
	if (IS_ERR(redo))
		return PTR_ERR(redo);
	file = zia_tree_open(inode->i_sb, zia_inode(inode)->lower, O_RDWR);
	err = PTR_ERR_OR_ZERO(file);
	if (!err) {
		err = commit(inode, key, redo, file);
		__fput_sync(file);
	}
	__fput_sync(redo);
	return err;
}

static bool only_root_may_write(const struct inode *inode)
{
	return uid_eq(inode->i_uid, GLOBAL_ROOT_UID) && !(inode->i_mode & 0022);
}

/* A write takes a file's capabilities away. They return unless a user may have written too. */
static int rewrite_with_capabilities(struct inode *inode, const struct zia_key *key)
{
	struct dentry *lower = zia_inode(inode)->lower;
	struct vfs_ns_cap_data caps;
	ssize_t size;
	int err;

	CLASS(zia_mounter, saved)(inode->i_sb);
	size = __vfs_getxattr(lower, d_inode(lower), XATTR_NAME_CAPS, &caps, sizeof(caps));
	err = rewrite(inode, key);
	if (size <= 0 || !only_root_may_write(d_inode(lower)))
		return err;
	size = zia_tree_setxattr(lower, XATTR_NAME_CAPS, &caps, size, 0);
	return err ?: size;
}

/* Moves a regular file to @key, under its i_rwsem. -EBUSY: it is open. */
int zia_redo_convert(struct inode *inode, const struct zia_key *key)
{
	int err = zia_contents_freeze(inode);

	if (err)
		return err;
	if (i_size_read(zia_lower_inode(inode)))
		err = rewrite_with_capabilities(inode, key);
	else
		zia_inode_set_keys(inode, key, NULL);
	zia_contents_thaw(inode);
	return err;
}
