// SPDX-License-Identifier: GPL-2.0-only
/* The hooks that keep a worker to its file trees. All run under RCU. */

#include <linux/fs.h>

#include "core/label.h"
#include "core/trees.h"
#include "hooks.h"

static int check_path(const struct path *path, int access)
{
	if (likely(!atomic_read(&netauth_trees_count)))
		return 0;
	return netauth_trees_allow(netauth_label_trees(current), path, access) ? 0 : -EACCES;
}

int netauth_hook_file_open(const struct file *file)
{
	int access = ACC_MODE(file->f_flags);

	if (file->f_flags & O_TRUNC)
		access |= MAY_WRITE;
	if (file->f_flags & __FMODE_EXEC)
		access |= MAY_EXEC;
	return check_path(&file->f_path, access);
}

/* @path is the directory that gains or loses a name, or the file that is truncated. */
int netauth_hook_path_change(const struct path *path)
{
	return check_path(path, MAY_WRITE);
}

/* A new name in a tree would otherwise bring any file into it. Both are on one mount. */
int netauth_hook_path_link(struct dentry *old, const struct path *new_dir)
{
	const struct path from = { .mnt = new_dir->mnt, .dentry = old };

	return check_path(&from, MAY_WRITE) ?: check_path(new_dir, MAY_WRITE);
}
