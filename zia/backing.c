// SPDX-License-Identifier: GPL-2.0-only

#include <linux/fs_context.h>
#include <linux/mount.h>
#include <linux/statfs.h>
#include <linux/zia.h>

#include "backing.h"
#include "name.h"

int zia_check_backing(struct fs_context *fc, const struct path *lower)
{
	struct kstatfs stats;
	int err = vfs_statfs(lower, &stats);

	if (err)
		return err;
	if (stats.f_namelen < ZIA_LOWER_NAME_MAX)
		return invalfc(fc, "the lower file system's names are too short");
	if (is_idmapped_mnt(lower->mnt))
		return invalfc(fc, "the lower directory is on an idmapped mount");
	if (lower->mnt->mnt_sb->s_magic == ZIA_SUPER_MAGIC ||
	    lower->mnt->mnt_sb->s_stack_depth >= FILESYSTEM_MAX_STACK_DEPTH)
		return invalfc(fc, "the lower directory is on a zia mount, or stacked too deep");
	return 0;
}
