/* SPDX-License-Identifier: GPL-2.0-only */
/* A regular file's lower file. Offsets here count its header. */
#ifndef _ZIA_LOWER_H
#define _ZIA_LOWER_H

#include <linux/bvec.h>
#include <linux/fs.h>
#include <zia/format.h>

/* @mode is O_RDONLY or O_RDWR. */
struct file *zia_lower_open(struct inode *inode, int mode);
void zia_lower_close(struct file *lower);
/* Under lower_lock. Has @change write to the lower file as the mounter, and leaves the times. */
int zia_lower_change_unseen(struct inode *inode, int (*change)(struct inode *, struct file *));
/* Sets in the inode's mapping each error of the lower file's writeback, once. */
void zia_lower_pass_errors(struct inode *inode);
/* Makes the bytes up to @last durable. A failure is also kept for the next fsync(2). */
int zia_lower_sync(struct inode *inode, loff_t last);

/* The caller's RLIMIT_FSIZE is for the plaintext, and does not limit these three. */
int zia_lower_write(struct file *lower, struct bio_vec *vec, unsigned int count, loff_t *pos);
int zia_lower_truncate(struct file *lower, loff_t length);
int zia_lower_fallocate(struct file *lower, int mode, loff_t pos, loff_t len);

/* Past the lower file's end it gives zeros. */
int zia_lower_read(struct file *lower, struct page *page, loff_t pos);
/* These are safe in a fault. The caller will want @count pages in a row, and puts those it gets. */
struct page *zia_lower_get_page(struct file *lower, loff_t pos, unsigned long count);
int zia_lower_copy_page(struct file *lower, loff_t pos, unsigned long count, struct page *to);
/* Up to @room of them. Returns how many, which is at least one. */
int zia_lower_get_pages(struct file *lower, loff_t pos, unsigned long count, struct page **pages,
			unsigned int room);
/* Whether what is at @pos can be had without the disk. Keeps it so for longer. */
bool zia_lower_is_warm(struct inode *inode, loff_t pos);

/* Under lower_lock, after a change that has set the lower file's times to now. */
void zia_lower_modified(struct inode *inode);
/* Under lower_lock. Sets the mtime to that of a mapping's last write, or else to @mtime. */
void zia_lower_sync_times(struct inode *inode, struct timespec64 mtime);

/* Corrects what the lower file has said of itself: the size, and times that it still lacks. */
void zia_contents_getattr(struct inode *inode, struct kstat *stat);
/* Held around any other change of a regular lower file's times, which writeback preserves. */
void zia_contents_lock_times(struct inode *inode);
void zia_contents_unlock_times(struct inode *inode);

/* The file that holds the inode's blocks in place of its lower file, for fput(); or NULL. */
struct file *zia_redo_get(struct inode *inode);

#endif /* _ZIA_LOWER_H */
