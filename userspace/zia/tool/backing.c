// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "backing.h"
#include "common/memory.h"
#include "zia/volume/entries.h"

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

/* Whether a line of the kernel's file @path starts with @start and holds @text. */
static bool has_line(const char *path, const char *start, const char *text)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	bool has = false;
	size_t size;

	if (!file)
		return false;
	while (!has && getline(&line, &size, file) > 0)
		has = after_prefix(line, start) && strstr(line, text);
	free(line);
	fclose(file);
	return has;
}

static bool lacks_journal(const struct statx *st)
{
	const char *device = entry_read_link(AT_FDCWD, xformat("/sys/dev/block/%u:%u",
							       st->stx_dev_major,
							       st->stx_dev_minor));

	return device &&
	       has_line(xformat("/sys/fs/ext4/%s/journal_task", basename(device)), "", "<none>");
}

static bool is_idmapped(const struct statx *st)
{
	return has_line("/proc/self/mountinfo", xformat("%ju ", (uintmax_t)st->stx_mnt_id),
			",idmapped ");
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
	if (is_idmapped(&st))
		return "it is on an idmapped mount; use a directory that is not";
	return lacks_tmpfile(dir) ? "its file system has no O_TMPFILE" ADVICE : NULL;
}
