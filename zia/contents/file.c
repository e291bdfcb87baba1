// SPDX-License-Identifier: GPL-2.0-only

#include <linux/backing-dev.h>
#include <linux/fadvise.h>
#include <linux/file.h>
#include <linux/filelock.h>
#include <linux/sched/signal.h>
#include <linux/uio.h>

#include "base/internals.h"
#include "base/trace.h"
#include "cache/cipher.h"
#include "cache/folio.h"
#include "cache/gate.h"
#include "cache/range.h"
#include "cache/seal.h"
#include "core/dentry.h"
#include "file.h"
#include "header.h"
#include "lower/blocks.h"
#include "lower/layout.h"
#include "lower/lower.h"
#include "redo.h"

static int add_opener(struct inode *inode, struct file *file, struct file *lower)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err = 0;

	if (mutex_lock_killable(&cache->header_lock))
		return -EINTR;
	/* A call that has made the file cannot restart, and one that empties it needs no header. */
	if (!(file->f_mode & FMODE_CREATED))
		err = zia_gate_check_file(file);
	if (!err && (!(file->f_flags & O_TRUNC) || file->f_mode & FMODE_CREATED))
		err = zia_header_load(inode, lower);
	err = err ?: zia_marker_open(file);
	if (!err) {
		cache->opens++;
		cache->was_writable |= !!(file->f_mode & FMODE_WRITE);
	}
	mutex_unlock(&cache->header_lock);
	return err;
}

static int zia_open(struct inode *inode, struct file *file)
{
	int err = generic_file_open(inode, file);
	struct file *lower;

	if (err)
		return err;
	lower = zia_lower_open(inode, file->f_mode & FMODE_WRITE ? O_RDWR : O_RDONLY);
	if (IS_ERR(lower))
		return PTR_ERR(lower);
	while ((err = add_opener(inode, file, lower)) == -EAGAIN) {
		if (!(file->f_flags & O_NONBLOCK))
			err = zia_gate(zia_inode_set(inode), file->f_cred);
		else
			err = zia_gate_check_file(file);
		if (err)
			break;
	}
	if (err) {
		zia_lower_close(lower);
		return err;
	}
	/* We decrypt a whole window at a time, so the disk must be further ahead than that. */
	lower->f_ra.ra_pages *= 2;
	file->private_data = lower;
	file->f_mode |= FMODE_CAN_ODIRECT | FMODE_NOWAIT;
	return 0;
}

/* Reading a small file again needs neither its keys nor its header, once it is all cached. */
static void drop_overhead(struct inode *inode)
{
	struct address_space *lower = zia_lower_inode(inode)->i_mapping;
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;

	if (cache->was_writable || !READ_ONCE(cache->cipher) || !zia_is_small(inode) ||
	    zia_cached_pages(inode) < DIV_ROUND_UP(i_size_read(inode), PAGE_SIZE))
		return;
	zia_cipher_shelve(cache);
	if (!mapping_can_writeback(lower))
		return;
	zia_drain_this_cpu();
	invalidate_mapping_pages(lower, 0, 0);
}

static int zia_release(struct inode *inode, struct file *file)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;

	zia_lower_close(file->private_data);
	mutex_lock(&cache->header_lock);
	if (!--cache->opens) {
		zia_marker_remove(inode);
		WRITE_ONCE(cache->is_image, false);
		drop_overhead(inode);
	}
	mutex_unlock(&cache->header_lock);
	return 0;
}

/* An append has no use for the position, whose lock the VFS may have taken for it. */
static int wait_to_append(struct zia_set *set, struct file *file)
{
	struct mutex *lock = &file->f_pos_lock;
	bool ours = zia_mutex_is_ours(lock);
	int err;

	if (ours)
		mutex_unlock(lock);
	err = zia_gate_in_place(set, file->f_cred);
	/* This is after sb_start_write(), which never waits: zia cannot be frozen. */
	if (ours)
		mutex_lock_nested(lock, SINGLE_DEPTH_NESTING);
	return err;
}

/*
 * Programs do not expect a regular file's reads and writes to be cut short, so these
 * go on, or start again from the beginning. @restartable: a system call came straight here.
 */
static int wait_to_go_on(struct kiocb *iocb, bool restartable, bool appended)
{
	struct file *file = iocb->ki_filp;
	struct zia_set *set = zia_file_set(file);

	if (iocb->ki_flags & IOCB_NOWAIT)
		return zia_gate_check_file(file) ?: -EAGAIN;
	if (fatal_signal_pending(current))
		return -EINTR;
	cond_resched();
	if (file->f_flags & O_NONBLOCK)
		return zia_gate_check_file(file);
	if (appended)
		return wait_to_append(set, file);
	return restartable ? zia_gate_file(set, file) : zia_gate_in_place(set, file->f_cred);
}

/* Says whether the call comes straight from a system call. */
static bool begin_transfer(struct kiocb *iocb, const struct iov_iter *iter)
{
	if (unlikely(current->flags & PF_KTHREAD))
		WRITE_ONCE(zia_inode(file_inode(iocb->ki_filp))->cache.is_image, true);
	return is_sync_kiocb(iocb) && user_backed_iter(iter);
}

static ssize_t end_transfer(struct kiocb *iocb, struct iov_iter *iter, size_t done, int err)
{
	if (likely(err != -ERESTARTNOINTR))
		return done ?: err;
	iocb->ki_pos -= done;
	iov_iter_revert(iter, done);
	return err;
}

static ssize_t zia_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	bool restartable = begin_transfer(iocb, to);
	size_t done = 0;
	int err;

	if (unlikely(!restartable) && zia_is_direct_splice(iocb, to)) {
		zia_splice_adopt(to);
		restartable = true;
	}
	do {
		done += zia_read(iocb, to, &err);
	} while (err == -EAGAIN && !(err = wait_to_go_on(iocb, restartable, false)));
	trace_zia_read(file_inode(iocb->ki_filp)->i_ino, iocb->ki_pos, done ?: err);
	return end_transfer(iocb, to, done, err);
}

static ssize_t zia_write_iter(struct kiocb *iocb, struct iov_iter *from)
{
	bool restartable = begin_transfer(iocb, from), appends = iocb->ki_flags & IOCB_APPEND;
	errseq_t since = filemap_sample_wb_err(iocb->ki_filp->f_mapping);
	ssize_t done = 0;
	int err;

	do {
		done += zia_write(iocb, from, &err);
	} while (err == -EAGAIN && !(err = wait_to_go_on(iocb, restartable, appends && done)));
	trace_zia_write(file_inode(iocb->ki_filp)->i_ino, iocb->ki_pos, done ?: err);
	done = end_transfer(iocb, from, done, err);
	return done > 0 ? zia_write_sync(iocb, done, since) : done;
}

/* Whatever is dirty or staged already has its room in the lower file, so that knows the holes. */
static loff_t find_hole_or_data(struct file *file, loff_t pos, int whence)
{
	struct inode *inode = file_inode(file);
	struct file *redo __free(fput) = zia_redo_get(inode);
	loff_t size = i_size_read(inode), found;

	if (pos < 0 || pos >= size)
		return -ENXIO;
	found = zia_cipher_load(inode) ?:
		zia_block_seek(inode, redo ?: file->private_data, pos / ZIA_BLOCK_SIZE, whence);
	if (found < 0)
		return found;
	found = clamp(found * ZIA_BLOCK_SIZE, pos, size);
	return whence == SEEK_HOLE || found < size ? found : -ENXIO;
}

static loff_t zia_llseek(struct file *file, loff_t pos, int whence)
{
	struct inode *inode = file_inode(file);
	loff_t found;

	if (whence != SEEK_HOLE && whence != SEEK_DATA)
		return generic_file_llseek(file, pos, whence);
	do {
		found = zia_gate_file(zia_inode_set(inode), file);
		if (found)
			return found;
		inode_lock_shared(inode);
		found = find_hole_or_data(file, pos, whence);
		inode_unlock_shared(inode);
	} while (found == -EAGAIN);
	return found < 0 ? found : vfs_setpos(file, found, inode->i_sb->s_maxbytes);
}

/* The header and the length matter to every range, so the lower file is synced whole. */
static int zia_fsync(struct file *file, loff_t start, loff_t end, int datasync)
{
	int upper = file_write_and_wait_range(file, start, end);
	int staged = zia_staged_save(file_inode(file));
	/* Even after a failure, which the lower file would otherwise report a second time. */
	int lower = vfs_fsync(file->private_data, datasync);

	return upper ?: staged ?: lower ?: zia_dentry_sync(file->f_path.dentry);
}

static int zia_fadvise(struct file *file, loff_t pos, loff_t len, int advice)
{
	const struct zia_set *set = zia_file_set(file);
	loff_t lower_pos = 0, lower_len = 0;
	int err;

	if (len < 0)
		return -EINVAL;
	/* What will be needed is fetched, but stays ciphertext until it is. */
	err = advice == POSIX_FADV_WILLNEED ? 0 : generic_fadvise(file, pos, len, advice);
	if (err || pos < 0 || pos > file_inode(file)->i_sb->s_maxbytes)
		return err;
	if (pos)
		lower_pos = zia_block_offset(set, pos / ZIA_BLOCK_SIZE) + pos % ZIA_BLOCK_SIZE;
	if (len && len < file_inode(file)->i_sb->s_maxbytes - pos)
		lower_len = zia_lower_length(set, pos + len) - lower_pos;
	return vfs_fadvise(file->private_data, lower_pos, lower_len, advice);
}

static const struct file_operations zia_file_operations = {
	.owner = THIS_MODULE,
	.open = zia_open,
	.release = zia_release,
	.read_iter = zia_read_iter,
	.write_iter = zia_write_iter,
	.llseek = zia_llseek,
	.mmap = zia_mmap,
	.fsync = zia_fsync,
	.fallocate = zia_fallocate,
	.fadvise = zia_fadvise,
	.setlease = generic_setlease,
	.splice_read = zia_splice_read,
	.splice_write = zia_splice_write,
};

int zia_contents_settle(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	struct file *lower = zia_lower_open(inode, O_RDONLY);
	int err;

	if (IS_ERR(lower))
		return PTR_ERR(lower);
	/* A crash may have left a seal to be done. */
	err = mutex_lock_killable(&cache->header_lock);
	if (!err) {
		err = zia_header_load(inode, lower);
		mutex_unlock(&cache->header_lock);
	}
	zia_lower_close(lower);
	return err ?: zia_redo_complete(inode) ?: filemap_write_and_wait(inode->i_mapping) ?:
	       zia_seal_now(inode);
}

void zia_contents_init(struct inode *inode)
{
	loff_t size = zia_contents_size(zia_inode_set(inode), zia_redo_length(inode));

	inode->i_fop = &zia_file_operations;
	inode->i_mapping->a_ops = &zia_aops;
	zia_inode(inode)->cache.end = size;
	i_size_write(inode, size);
}
