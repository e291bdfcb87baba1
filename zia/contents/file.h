/* SPDX-License-Identifier: GPL-2.0-only */
/* What an open regular file does. Its private_data is its lower file. */
#ifndef _ZIA_FILE_H
#define _ZIA_FILE_H

#include <linux/fs.h>

#include "base/inode.h"
#include "cache/age.h"

static inline bool zia_is_uncached(const struct kiocb *iocb)
{
	return iocb->ki_flags & IOCB_DIRECT || zia_is_undelayed(file_inode(iocb->ki_filp)->i_sb);
}

/*
 * These two never wait for the token. They return how much they did, and leave
 * in @err why they stopped early, if they did. -EAGAIN: pass the gate and go on.
 */
size_t zia_read(struct kiocb *iocb, struct iov_iter *to, int *err);
size_t zia_write(struct kiocb *iocb, struct iov_iter *from, int *err);

/* As generic_write_sync(). O_DIRECT waits for the disk too, and gets the errors @since. */
ssize_t zia_write_sync(struct kiocb *iocb, ssize_t count, errseq_t since);

/* Under i_rwsem, with a header. Writes as zia_write() does, but checks no limit. */
size_t zia_write_locked(struct file *file, loff_t pos, struct iov_iter *from, bool uncached,
			int *err);

int zia_mmap(struct file *file, struct vm_area_struct *vma);
long zia_fallocate(struct file *file, int mode, loff_t pos, loff_t len);
/* Whether a read is the one by which the kernel splices from a file that has O_DIRECT. */
bool zia_is_direct_splice(const struct kiocb *iocb, const struct iov_iter *to);
/* Has that read's pages wiped once their pipe is done with them. */
void zia_splice_adopt(const struct iov_iter *to);
ssize_t zia_splice_read(struct file *file, loff_t *pos, struct pipe_inode_info *pipe, size_t len,
			unsigned int flags);
ssize_t zia_splice_write(struct pipe_inode_info *pipe, struct file *file, loff_t *pos, size_t len,
			 unsigned int flags);

/* Gives a new regular inode its file operations and i_size, which is the truth from then on. */
void zia_contents_init(struct inode *inode);
/* Under i_rwsem. Leaves nothing to be written to the lower file later, until the next change. */
int zia_contents_settle(struct inode *inode);
/* Under i_rwsem, once the caller is checked. Sets the times too. -EAGAIN: the key is away. */
int zia_contents_truncate(struct inode *inode, const struct iattr *attr);

#endif /* _ZIA_FILE_H */
