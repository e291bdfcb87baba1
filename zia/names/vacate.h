/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_VACATE_H
#define _ZIA_VACATE_H

#include "core/keyfile.h"

/* What it takes to put back a directory that was vacated. */
struct zia_vacancy {
	bool set_aside;		/* the lower directory has gone from its name already */
	size_t size;		/* of @keyfile; zero if there was none worth keeping */
	struct zia_keyfile keyfile;
};

int zia_vacate(struct zia_vacancy *vacancy, struct inode *dir, struct dentry *dentry);
void zia_vacate_undo(const struct zia_vacancy *vacancy, struct inode *dir, struct dentry *dentry,
		     struct dentry *lower);
void zia_vacate_done(struct inode *victim);

#endif /* _ZIA_VACATE_H */
