// SPDX-License-Identifier: GPL-2.0-only
/*
 * A pipe gets copies, since cached pages could not be taken back from it. They
 * are wiped when it is done with them: cp(1) and sendfile(2) go this way.
 */

#include <linux/bvec.h>
#include <linux/highmem.h>
#include <linux/module.h>
#include <linux/pagemap.h>
#include <linux/pipe_fs_i.h>
#include <linux/splice.h>
#include <linux/uio.h>

#include "cache/gate.h"
#include "cache/wipe.h"
#include "file.h"

/* From an actor, where -EAGAIN would be taken for an empty pipe. */
#define GATE_CLOSED	(-ENOKEY)

/* A socket, or a pipe that tee(2) has fed, may hold the page too. PG_checked: it is queued. */
static void put_copy(struct folio *copy)
{
	if (folio_ref_count(copy) == 1) {
		clear_highpage(&copy->page);
	} else if (!test_and_set_bit(PG_checked, folio_flags(copy, 0))) {
		zia_wipe_later(copy);
		return;
	}
	folio_put(copy);
}

static void release_buffer(struct pipe_inode_info *pipe, struct pipe_buffer *buffer)
{
	put_copy(page_folio(buffer->page));
	module_put(THIS_MODULE);
}

static bool get_buffer(struct pipe_inode_info *pipe, struct pipe_buffer *buffer)
{
	if (!generic_pipe_buf_get(pipe, buffer))
		return false;
	__module_get(THIS_MODULE);
	return true;
}

static const struct pipe_buf_operations copy_operations = {
	.release = release_buffer,
	.get = get_buffer,
};

static size_t read_to_pipe(struct kiocb *iocb, struct pipe_inode_info *pipe, size_t len, int *err)
{
	struct pipe_buffer buffer = {
		.ops = &copy_operations,
		.page = alloc_page(GFP_USER | __GFP_ACCOUNT),
	};
	struct iov_iter to;
	struct bio_vec vec;
	ssize_t added;

	if (!buffer.page) {
		*err = -ENOMEM;
		return 0;
	}
	bvec_set_page(&vec, buffer.page, min(len, PAGE_SIZE), 0);
	iov_iter_bvec(&to, ITER_DEST, &vec, 1, vec.bv_len);
	buffer.len = zia_read(iocb, &to, err);
	if (!buffer.len) {
		put_page(buffer.page);
		return 0;
	}

	__module_get(THIS_MODULE);
	added = add_to_pipe(pipe, &buffer);
	if (added < 0)
		*err = added;
	return max(added, 0);
}

/* copy_splice_read() takes the place of ->splice_read, and only it has pages like these. */
bool zia_is_direct_splice(const struct kiocb *iocb, const struct iov_iter *to)
{
	if (!(iocb->ki_flags & IOCB_DIRECT) || iocb->ki_complete || !iov_iter_is_bvec(to) ||
	    current->flags & PF_KTHREAD || !to->nr_segs)
		return false;
	for (unsigned long i = 0; i < to->nr_segs; i++) {
		struct folio *folio = page_folio(to->bvec[i].bv_page);

		if (folio_test_large(folio) || folio_test_slab(folio) || folio->mapping ||
		    folio->private || folio_ref_count(folio) != 1)
			return false;
	}
	return true;
}

void zia_splice_adopt(const struct iov_iter *to)
{
	for (unsigned long i = 0; i < to->nr_segs; i++) {
		get_page(to->bvec[i].bv_page);
		zia_wipe_later(page_folio(to->bvec[i].bv_page));
	}
}

/* An io_uring worker cannot restart, so it lets go of the pipe for the wait. */
static int wait_to_fill(struct file *file, struct pipe_inode_info *pipe)
{
	struct zia_set *set = zia_file_set(file);
	int err;

	if (zia_can_restart())
		return zia_gate_file(set, file);
	pipe_unlock(pipe);
	err = zia_gate_file(set, file);
	pipe_lock(pipe);
	return err ?: pipe_full(pipe->head, pipe->tail, pipe->max_usage) ? -EAGAIN : 0;
}

ssize_t zia_splice_read(struct file *file, loff_t *pos, struct pipe_inode_info *pipe, size_t len,
			unsigned int flags)
{
	struct kiocb iocb;
	size_t done = 0;
	int err = 0;

	init_sync_kiocb(&iocb, file);
	iocb.ki_pos = *pos;
	while (!err && done < len && !pipe_full(pipe->head, pipe->tail, pipe->max_usage)) {
		size_t added = read_to_pipe(&iocb, pipe, len - done, &err);

		done += added;
		if (err == -EAGAIN && !done)
			err = wait_to_fill(file, pipe);
		else if (!added)
			break;
	}
	*pos += done;
	return done ?: err;
}

static int write_buffer(struct pipe_inode_info *pipe, struct pipe_buffer *buffer,
			struct splice_desc *splice)
{
	struct iov_iter from;
	struct bio_vec vec;
	struct kiocb iocb;
	size_t done;
	int err;

	init_sync_kiocb(&iocb, splice->u.file);
	iocb.ki_pos = splice->pos;
	bvec_set_page(&vec, buffer->page, splice->len, buffer->offset);
	iov_iter_bvec(&from, ITER_SOURCE, &vec, 1, splice->len);
	done = zia_write(&iocb, &from, &err);
	return done ?: err == -EAGAIN ? GATE_CLOSED : err;
}

/* Not iter_file_splice_write(), which would wait for the token with the pipe locked. */
ssize_t zia_splice_write(struct pipe_inode_info *pipe, struct file *file, loff_t *pos, size_t len,
			 unsigned int flags)
{
	struct splice_desc splice = {
		.total_len = len, .flags = flags, .pos = *pos, .u.file = file,
	};
	errseq_t since = filemap_sample_wb_err(file->f_mapping);
	struct kiocb iocb;
	ssize_t done;

	do {
		done = zia_gate_file(zia_file_set(file), file);
		if (done)
			return done;
		pipe_lock(pipe);
		done = __splice_from_pipe(pipe, &splice, write_buffer);
		pipe_unlock(pipe);
	} while (done == GATE_CLOSED);
	if (done <= 0)
		return done;

	*pos += done;
	init_sync_kiocb(&iocb, file);
	iocb.ki_pos = *pos;
	return zia_write_sync(&iocb, done, since);
}
