/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Files that a kernel thread reads and writes, as a loop device does with a disk
 * image. The file system in an image has dirty data of its own, and whoever waits
 * for its disk can be neither killed nor frozen.
 */
#ifndef _ZIA_IMAGE_H
#define _ZIA_IMAGE_H

struct cred;
struct zia_set;

/* Lets kernel threads past the set's closed gate until all is synced, for a bounded time. */
void zia_images_flush(struct zia_set *set);
/* A kernel thread's wait for the token. -EIO: going on would stop a suspend, kill or freeze. */
int zia_image_wait(struct zia_set *set, const struct cred *cred);
void zia_images_exit(void);

#endif /* _ZIA_IMAGE_H */
