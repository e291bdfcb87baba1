/* SPDX-License-Identifier: GPL-2.0-only */
/* Lines for the administrator. They name lower inodes, and never hold a plaintext name. */
#ifndef _ZIA_LOG_H
#define _ZIA_LOG_H

#include <linux/fs.h>
#include <linux/printk.h>

/* @lower is a lower inode. Each place has its own rate limit. */
#define zia_log(lower, format, ...) do {						\
	const struct inode *logged = lower;						\
											\
	pr_warn_ratelimited("zia: %s: inode %llu: " format "\n", logged->i_sb->s_id,	\
			    (u64)logged->i_ino, ##__VA_ARGS__);				\
} while (0)

/* The only way to make an -EIO. */
#define zia_eio(...)	({ zia_log(__VA_ARGS__); -EIO; })

/* Gives @err, which is from elsewhere, and logs the cause if it is -EIO. */
#define zia_explain(err, ...) ({		\
	int explained = err;			\
						\
	if (unlikely(explained == -EIO))	\
		zia_log(__VA_ARGS__);		\
	explained;				\
})

/* What -EIO means from <ncr/directory.h>. */
#define ZIA_BAD_DIRKEY	"its directory key is damaged, or the token's answer was"

#define ZIA_BAD_LENGTH	"it has been cut short or lengthened from below"

#define ZIA_DAMAGED_DIR	"it has no usable key; run 'zia fsck'"

#endif /* _ZIA_LOG_H */
