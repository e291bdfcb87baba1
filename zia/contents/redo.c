// SPDX-License-Identifier: GPL-2.0-only
/*
 * Encrypts a file again in place, so that it keeps its inode and its hard links.
 * The new form goes to a redo file first. Writing the new header commits to it,
 * and from then on whoever reads that header finishes the copy. While that cannot
 * be done, as on a full or read-only disk, the file is read from its redo file.
 */

#include <linux/bvec.h>
#include <linux/falloc.h>
#include <linux/file.h>
#include <linux/mount.h>
#include <linux/sched/signal.h>

#include "base/inode.h"
#include "base/log.h"
#include "core/update.h"
#include "lower/hidden.h"
#include "lower/listing.h"
#include "lower/lower.h"
#include "privileges.h"
#include "redo.h"

static int count_one(const struct zia_listed *entry, void *count)
{
	if (str_has_prefix(entry->name, ZIA_REDO_PREFIX))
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

/* A file system that copies on write would need room for a third copy. */
static int share_or_copy(struct file *from, struct file *to, loff_t pos, loff_t end)
{
	if (end <= rlimit(RLIMIT_FSIZE) &&
	    vfs_clone_file_range(from, pos, to, pos, end - pos, 0) == end - pos)
		return 0;
	return copy_range(from, to, pos, end);
}

/* An upgrade moves the blocks, so the old file may have data where the new one has a hole. */
static int copy_hole(struct file *to, loff_t pos, loff_t end)
{
	loff_t data = vfs_llseek(to, pos, SEEK_DATA);

	if (data < 0 || data >= end)
		return data < 0 && data != -ENXIO ? data : 0;
	return zia_lower_fallocate(to, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, data,
				   end - data);
}

static int copy_blocks(struct file *from, struct file *to)
{
	loff_t length = i_size_read(file_inode(from)), start, end = ZIA_HEADER_SIZE;
	int err = i_size_read(file_inode(to)) == length ? 0 : zia_lower_truncate(to, length);

	while (!err && (start = vfs_llseek(from, end, SEEK_DATA)) != -ENXIO) {
		err = start < 0 ? start : copy_hole(to, end, start);
		end = err ?: vfs_llseek(from, start, SEEK_HOLE);
		err = end < 0 ? end : share_or_copy(from, to, start, end);
	}
	return err ?: copy_hole(to, end, length);
}

static int read_header(struct file *file, struct zia_envelope *header)
{
	loff_t pos = 0;
	ssize_t done = kernel_read(file, header, sizeof(*header), &pos);

	if (done >= 0 && done != sizeof(*header))
		return zia_eio(file_inode(file), "its header is cut short");
	return min(done, 0);
}

static int remove_redo(struct super_block *sb, const struct zia_envelope *header)
{
	struct zia_mount *mount = zia_mount(sb);
	struct zia_hidden_name name;
	int err;

	zia_hidden_name(&name, ZIA_REDO_PREFIX, header->nonce);
	err = zia_hidden_remove(sb, mount->store, name.text);
	if (!err)
		atomic_dec(&mount->redo_files);
	return err == -ENOENT ? 0 : err;
}

/* Writing has changed the times and taken the capabilities, even if it then failed. */
static int restore_attributes(struct file *redo, struct file *file)
{
	struct dentry *from = redo->f_path.dentry, *to = file->f_path.dentry;

	return zia_tree_setattr(to, zia_tree_times(from)) ?: zia_capabilities_copy(from, to);
}

/* The old set's descriptor goes last: it tells zia recover that the blocks may be old too. */
static int copy_back(struct file *redo, struct file *file)
{
	int err, restored;

	err = vfs_fsync(file, 0) ?: copy_blocks(redo, file) ?: vfs_fsync(file, 1) ?:
	      copy_range(redo, file, 0, ZIA_HEADER_SIZE);
	restored = restore_attributes(redo, file);
	return err ?: restored ?: vfs_fsync(file, 0);
}

/* Nobody can write to the redo file until it is released. */
static struct file *open_redo(struct super_block *sb, struct dentry *lower)
{
	struct file *redo = zia_tree_open_regular(sb, lower);
	int err = PTR_ERR_OR_ZERO(redo) ?: deny_write_access(redo);

	if (err && !IS_ERR(redo))
		__fput_sync(redo);
	return err ? ERR_PTR(err) : redo;
}

/* Under header_lock, or at eviction. */
void zia_redo_release(struct inode *inode)
{
	struct file *redo = xchg(&zia_inode(inode)->cache.redo, NULL);

	if (!redo)
		return;
	allow_write_access(redo);
	__fput_sync(redo);
}

/* The mounter's credentials must not carry one user's data into another's file. */
static int check_redo(struct inode *inode, struct file *redo, const struct zia_envelope *header)
{
	struct zia_envelope found;
	int err = read_header(redo, &found);

	if (err)
		return err;
	if (memcmp(&found, header, sizeof(found)) ||
	    !uid_eq(file_inode(redo)->i_uid, zia_lower_inode(inode)->i_uid))
		return zia_eio(zia_lower_inode(inode), "its redo file is another file's");
	return zia_privileges_limit(inode, redo->f_path.dentry);
}

/* Gives the inode the redo file for @header, if there is one. */
static int attach_redo(struct inode *inode, const struct zia_envelope *header)
{
	struct super_block *sb = inode->i_sb;
	struct zia_hidden_name name;
	struct dentry *lower;
	struct file *redo;
	int err;

	zia_hidden_name(&name, ZIA_REDO_PREFIX, header->nonce);
	lower = zia_hidden_lookup(sb, zia_mount(sb)->store, name.text);
	if (IS_ERR(lower))
		return lower == ERR_PTR(-ENOENT) ? 0 : PTR_ERR(lower);
	redo = open_redo(sb, lower);
	dput(lower);
	if (IS_ERR(redo))
		return PTR_ERR(redo);
	WRITE_ONCE(zia_inode(inode)->cache.redo, redo);

	CLASS(zia_mounter, saved)(sb);
	err = check_redo(inode, redo, header);
	if (err)
		zia_redo_release(inode);
	return err;
}

/* The redo file must be gone for good before anything is written that it would undo. */
static int replay_redo(struct inode *inode, struct file *redo)
{
	struct super_block *sb = inode->i_sb;
	struct file *file = zia_tree_open(sb, zia_inode(inode)->lower, O_RDWR);
	struct zia_envelope header;
	int err;

	if (IS_ERR(file))
		return PTR_ERR(file);
	CLASS(zia_mounter, saved)(sb);
	err = read_header(redo, &header) ?: copy_back(redo, file) ?: remove_redo(sb, &header) ?:
	      zia_tree_sync(sb, zia_mount(sb)->store);
	__fput_sync(file);
	return err;
}

/* Comes before any change of the contents, once the header is loaded. */
int zia_redo_finish(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	struct vfsmount *lower = zia_mount(inode->i_sb)->lower;
	int err;

	lockdep_assert_held(&cache->header_lock);
	if (likely(!cache->redo))
		return 0;
	err = sb_rdonly(inode->i_sb) ? -EROFS : mnt_get_write_access(lower);
	if (err)
		return err;
	err = replay_redo(inode, cache->redo);
	mnt_put_write_access(lower);
	if (!err)
		zia_redo_release(inode);
	return err;
}

/* Under header_lock, before the blocks under @header are used. They can then be read. */
int zia_redo_load(struct inode *inode, const struct zia_envelope *header)
{
	int err;

	if (likely(!atomic_read(&zia_mount(inode->i_sb)->redo_files)))
		return 0;
	err = attach_redo(inode, header);
	if (err)
		return err;
	err = zia_redo_finish(inode);
	if (err && err != -EROFS)
		zia_log(zia_lower_inode(inode),
			"cannot finish its rekey (%pe); until then it can only be read",
			ERR_PTR(err));
	return 0;
}

static int attach_unloaded(struct inode *inode)
{
	struct zia_envelope header;
	ssize_t len;

	zia_redo_release(inode);
	len = zia_tree_read_start(inode->i_sb, zia_inode(inode)->lower, &header, sizeof(header));
	return len == sizeof(header) ? attach_redo(inode, &header) : min(len, 0);
}

/* The lower file's length, as it will be when its redo file has been copied back. */
loff_t zia_redo_length(struct inode *inode)
{
	struct zia_mount *mount = zia_mount(inode->i_sb);
	loff_t length = i_size_read(zia_lower_inode(inode));
	struct zia_hidden_name name;
	struct zia_envelope header;
	struct dentry *redo;

	if (likely(!atomic_read(&mount->redo_files)) || !length ||
	    zia_tree_read_start(inode->i_sb, zia_inode(inode)->lower, &header,
				sizeof(header)) != sizeof(header))
		return length;
	zia_hidden_name(&name, ZIA_REDO_PREFIX, header.nonce);
	redo = zia_hidden_lookup(inode->i_sb, mount->store, name.text);
	if (IS_ERR(redo))
		return length;
	length = i_size_read(d_inode(redo));
	dput(redo);
	return length;
}

/* Under i_rwsem. Comes before a change of the owner, mode, times or capabilities. */
int zia_redo_complete(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err;

	if (!S_ISREG(inode->i_mode) || !atomic_read(&zia_mount(inode->i_sb)->redo_files))
		return 0;
	if (mutex_lock_killable(&cache->header_lock))
		return -EINTR;
	err = (cache->has_header ? 0 : attach_unloaded(inode)) ?: zia_redo_finish(inode);
	mutex_unlock(&cache->header_lock);
	return err;
}

static int link_redo(struct super_block *sb, struct file *redo, const struct zia_envelope *header)
{
	struct zia_mount *mount = zia_mount(sb);
	struct zia_hidden_name name;
	struct dentry *lower;
	int err;

	zia_hidden_name(&name, ZIA_REDO_PREFIX, header->nonce);
	lower = zia_tree_link(mount->store, name.text, redo->f_path.dentry);
	if (IS_ERR(lower))
		return PTR_ERR(lower);
	dput(lower);
	atomic_inc(&mount->redo_files);
	err = vfs_fsync(redo, 0) ?: zia_tree_sync(sb, mount->store);
	if (err)
		remove_redo(sb, header);
	return err;
}

/* Until it is whole the redo file has no name, so that a crash leaves nothing of it. */
static int write_redo(struct inode *inode, const struct zia_key *key, struct zia_envelope *header)
{
	struct zia_mount *mount = zia_mount(inode->i_sb);
	const struct path store = { .mnt = mount->lower, .dentry = mount->store };
	struct dentry *lower = zia_inode(inode)->lower;
	struct file *redo;
	int err;

	redo = zia_tree_tmpfile(&store, S_IFREG | 0600, O_NOATIME, current_cred());
	if (IS_ERR(redo))
		return PTR_ERR(redo);
	err = zia_contents_reencrypt(inode, key, redo) ?:
	      zia_tree_copy_owner(redo->f_path.dentry, lower) ?:
	      zia_privileges_lend(lower, redo->f_path.dentry) ?: read_header(redo, header) ?:
	      link_redo(inode->i_sb, redo, header);
	__fput_sync(redo);
	return err;
}

/* A write that fails may still have taken effect, so the file itself says whether it has. */
static int commit_redo(struct inode *inode, const struct zia_key *key, struct file *file,
		       const struct zia_envelope *header)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	struct zia_envelope found;
	int err;

	err = attach_redo(inode, header);
	if (!err && !cache->redo)
		err = zia_eio(file_inode(file), "its redo file was removed during the rekey");
	if (err) {
		remove_redo(inode->i_sb, header);
		return err;
	}
	err = copy_range(cache->redo, file, 0, sizeof(*header));
	if (err && !read_header(file, &found) && memcmp(&found, header, sizeof(found))) {
		restore_attributes(cache->redo, file);
		remove_redo(inode->i_sb, header);
		return err;
	}
	zia_inode_set_keys(inode, key, NULL);
	return err ?: zia_redo_finish(inode);
}

static int rewrite_file(struct inode *inode, const struct zia_key *key)
{
	struct file *file = zia_tree_open(inode->i_sb, zia_inode(inode)->lower, O_RDWR);
	struct zia_envelope header;
	int err;

	if (IS_ERR(file))
		return PTR_ERR(file);
	CLASS(zia_mounter, saved)(inode->i_sb);
	err = write_redo(inode, key, &header) ?: commit_redo(inode, key, file, &header);
	zia_redo_release(inode);
	__fput_sync(file);
	return err;
}

/* Moves a regular file with no redo file to @key, under its i_rwsem. -EBUSY: it is open. */
int zia_redo_convert(struct inode *inode, const struct zia_key *key)
{
	int err = zia_contents_freeze(inode);

	if (err)
		return err;
	if (i_size_read(zia_lower_inode(inode)))
		err = rewrite_file(inode, key);
	else
		zia_inode_set_keys(inode, key, NULL);
	zia_contents_thaw(inode);
	return err;
}
