/* SPDX-License-Identifier: GPL-2.0-only */
/* What a volume needs of the file system below it. */
#ifndef _ZIA_BACKING_H
#define _ZIA_BACKING_H

struct fs_context;
struct path;

/* Puts the cause of a refusal in @fc's log. */
int zia_check_backing(struct fs_context *fc, const struct path *lower);

#endif /* _ZIA_BACKING_H */
