// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "backing.h"
#include "common/file.h"
#include "common/memory.h"
#include "zia/volume/entries.h"
#include "zia/volume/mounts.h"

#define ADVICE		"; use ext4, XFS, Btrfs or tmpfs"

const char *backing_fault_for_copy(int dir)
{
	struct statfs fs;
	bool folds;

	if (!fstatfs(dir, &fs) && fs.f_namelen < ZIA_LOWER_NAME_MAX)
		return "its file system's names are too short" ADVICE;
	unlinkat(dir, ZIA_TEMPORARY, 0);
	if (symlinkat("trial", dir, ZIA_TEMPORARY))
		return errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS ?
		       "its file system has no symlinks" ADVICE : NULL;
	folds = entry_exists(dir, ".ZIA-NEW");
	unlinkat(dir, ZIA_TEMPORARY, 0);
	return folds ? "it ignores the case of names; use a directory that does not" : NULL;
}

static bool lacks_journal(const struct statx *st)
{
	const char *device = entry_read_link(AT_FDCWD, xformat("/sys/dev/block/%u:%u",
							       st->stx_dev_major,
							       st->stx_dev_minor));
	struct bytes task;

	return device &&
	       !file_read(xformat("/sys/fs/ext4/%s/journal_task", basename(device)), BUFSIZ,
			  &task) &&
	       bytes_start_with(task, bytes_of_string("<none>"));
}

static bool lacks_tmpfile(int dir)
{
	int fd = openat(dir, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

	if (fd >= 0)
		close(fd);
	return fd < 0 && errno == EOPNOTSUPP;
}

const char *backing_fault_for_volume(int dir)
{
	const char *fault = backing_fault_for_copy(dir);
	struct statx st;

	if (fault || statx(dir, "", AT_EMPTY_PATH, STATX_MNT_ID, &st))
		return fault;
	if (lacks_journal(&st))
		return "its file system has no journal; add one with 'tune2fs -j'";
	if (mount_is_idmapped(st.stx_mnt_id))
		return "it is on an idmapped mount; use a directory that is not";
	return lacks_tmpfile(dir) ? "its file system has no O_TMPFILE" ADVICE : NULL;
}
