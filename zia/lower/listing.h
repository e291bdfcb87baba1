/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_LISTING_H
#define _ZIA_LISTING_H

#include <linux/fs.h>

struct zia_listed {
	loff_t pos;
	u64 ino;
	u8 type;
	u8 len;
	char name[];		/* with a terminator */
};

/* A walk through a lower directory. Entries are read in batches, and used with no lower lock. */
struct zia_listing {
	struct dir_context context;
	struct super_block *sb;
	struct file *file;
	void *batch;
	size_t size, used, cursor;
	bool overflowed, ended;
};

int zia_listing_open(struct zia_listing *listing, struct super_block *sb, struct dentry *lower);
void zia_listing_close(struct zia_listing *listing);
const struct zia_listed *zia_listing_peek(struct zia_listing *listing);
void zia_listing_advance(struct zia_listing *listing);
loff_t zia_listing_tell(const struct zia_listing *listing);
loff_t zia_listing_seek(struct zia_listing *listing, loff_t offset, int whence);

typedef int zia_visit_fn(const struct zia_listed *entry, void *data);
int zia_listing_each(struct super_block *sb, struct dentry *lower, zia_visit_fn *visit, void *data);

#endif /* _ZIA_LISTING_H */
