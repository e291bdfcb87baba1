/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_GRANT_H
#define _ZIA_GRANT_H

#include "base/inode.h"

/* All are called with @dir locked and ready. @set is that of its subdirectory @name. */
int zia_grant_check(struct inode *dir, const struct qstr *name, const struct zia_set *set);
int zia_grant_give(struct inode *dir, const struct qstr *name, const struct zia_set *set);
void zia_grant_revoke(struct inode *dir, const struct qstr *name, const struct zia_set *set);
void zia_grant_revoke_under(struct inode *dir, const struct zia_key *key, const struct qstr *name,
			    const struct zia_set *set);

#endif /* _ZIA_GRANT_H */
