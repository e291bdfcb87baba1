/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_XATTR_H
#define _ZIA_XATTR_H

#include "base/inode.h"

/* Both run with the mounter's credentials, and with write access to the lower mount. */
int zia_xattrs_convert(struct inode *inode, struct zia_set *old, const struct zia_key *key);
int zia_xattrs_copy(struct dentry *lower, struct dentry *to);

#endif /* _ZIA_XATTR_H */
