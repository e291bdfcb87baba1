/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_REMOVE_H
#define _ZIA_REMOVE_H

#include "core/keyfile.h"

/* What it takes to put back a directory whose removal has begun. */
struct zia_removal {
	bool set_aside;		/* the lower directory has gone from its name already */
	size_t size;		/* of @keyfile; zero if there was none worth keeping */
	struct zia_keyfile keyfile;
};

int zia_removal_begin(struct zia_removal *removal, struct inode *dir, struct dentry *dentry);
void zia_removal_undo(const struct zia_removal *removal, struct inode *dir, struct dentry *dentry,
		      struct dentry *lower);
void zia_removal_end(struct inode *victim);

#endif /* _ZIA_REMOVE_H */
