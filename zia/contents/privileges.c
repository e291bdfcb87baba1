// SPDX-License-Identifier: GPL-2.0-only
/*
 * Carries a file's set-group-ID bit and capabilities through a rekey.
 *
 * A redo file is its owner's to change or to forge, who must gain nothing by that.
 * So it is given its file's privileges, which the kernel takes from it on the same
 * terms as from the file, and the file keeps only those that the redo file has.
 */

#include <linux/mount.h>
#include <linux/xattr.h>

#include "base/inode.h"
#include "core/update.h"
#include "lower/tree.h"
#include "privileges.h"

/* Their size, which is zero if there are none. */
static ssize_t get_capabilities(struct dentry *lower, struct vfs_ns_cap_data *caps)
{
	ssize_t size = __vfs_getxattr(lower, d_inode(lower), XATTR_NAME_CAPS, caps, sizeof(*caps));

	return size == -ENODATA || size == -EOPNOTSUPP ? 0 : size;
}

int zia_capabilities_copy(struct dentry *from, struct dentry *to)
{
	struct vfs_ns_cap_data caps;
	ssize_t size = get_capabilities(from, &caps);

	return size <= 0 ? size : zia_tree_setxattr(to, XATTR_NAME_CAPS, &caps, size, 0);
}

/* Comes after the last write to @redo, and after its change of owner. */
int zia_privileges_lend(struct dentry *lower, struct dentry *redo)
{
	const struct iattr attr = {
		.ia_valid = ATTR_MODE,
		.ia_mode = S_IFREG | 0400 | (d_inode(lower)->i_mode & S_ISGID),
	};

	return zia_tree_setattr(redo, attr) ?: zia_capabilities_copy(lower, redo);
}

static bool lacks_group(const struct inode *redo, const struct inode *lower)
{
	return (lower->i_mode & (S_ISGID | 0010)) == (S_ISGID | 0010) &&
	       !(redo->i_mode & S_ISGID && gid_eq(redo->i_gid, lower->i_gid));
}

static bool lacks_capabilities(struct dentry *redo, struct dentry *lower)
{
	struct vfs_ns_cap_data has = {}, needs = {};

	return get_capabilities(lower, &needs) &&
	       (get_capabilities(redo, &has) <= 0 || memcmp(&has, &needs, sizeof(has)));
}

/* Comes before the contents of @redo are used as those of @inode. */
int zia_privileges_limit(struct inode *inode, struct dentry *redo)
{
	const struct path lower = zia_lower_path(inode);
	struct iattr attr = {};
	int err;

	if (uid_eq(d_inode(redo)->i_uid, GLOBAL_ROOT_UID) && !(d_inode(redo)->i_mode & 0022))
		return 0;
	if (lacks_group(d_inode(redo), d_inode(lower.dentry)))
		attr.ia_valid |= ATTR_KILL_SGID;
	if (lacks_capabilities(redo, lower.dentry))
		attr.ia_valid |= ATTR_KILL_PRIV | ATTR_CTIME;
	if (!attr.ia_valid)
		return 0;
	err = mnt_get_write_access(lower.mnt);
	if (err)
		return err;
	err = zia_tree_setattr(lower.dentry, attr);
	mnt_put_write_access(lower.mnt);
	zia_inode_refresh(inode);
	return err;
}
