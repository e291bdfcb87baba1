// SPDX-License-Identifier: GPL-2.0-or-later
/* Walks of a whole tree, for what rsync does not do. */
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/report.h"
#include "home.h"

#define BLOCK		4096
#define HINDERING_FLAGS	(FS_IMMUTABLE_FL | FS_APPEND_FL)
#define KEPT_FLAGS	(HINDERING_FLAGS | FS_NODUMP_FL | FS_NOATIME_FL | FS_SYNC_FL | \
			 FS_DIRSYNC_FL)

static FTS *survey_begin(const char *path)
{
	FTS *tree = fts_open((char *const[]){ (char *)path, NULL }, FTS_PHYSICAL, NULL);

	if (!tree)
		die_errno("cannot read '%s'", path);
	return tree;
}

/* Each object once. After the last, the walk is closed. */
static FTSENT *survey_next(FTS *tree)
{
	FTSENT *entry;

	while ((entry = fts_read(tree)) && (entry->fts_info == FTS_DP || entry->fts_errno == ENOENT))
		;
	if (entry)
		errno = entry->fts_errno;
	if (errno)
		die_errno("cannot read '%s'", entry ? entry->fts_name : "the tree");
	if (!entry)
		fts_close(tree);
	return entry;
}

struct usage survey_usage(const char *path, bool encrypted)
{
	FTS *tree = survey_begin(path);
	struct usage usage = { 0 };
	const FTSENT *entry;

	while ((entry = survey_next(tree))) {
		const struct stat *st = entry->fts_statp;
		uint64_t bytes = st->st_blocks * 512ULL;

		/* A header, or a keyfile and longer names, or a longer target. */
		if (encrypted && st->st_size)
			bytes += BLOCK + (S_ISDIR(st->st_mode) ? 2 * bytes : 0);
		usage.bytes += bytes / (S_ISDIR(st->st_mode) ? 1 : st->st_nlink ?: 1);
		usage.objects += 1 + (encrypted && S_ISDIR(st->st_mode));
	}
	return usage;
}

/* Returns the flags that it had, or 0 where there can be none. */
static int change_flags(const char *path, int set, int clear)
{
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), old = 0, new;

	if (fd < 0)
		die_errno("cannot open '%s'", path);
	ioctl(fd, FS_IOC_GETFLAGS, &old);
	new = (old & ~clear) | set;
	if (new != old && ioctl(fd, FS_IOC_SETFLAGS, &new))
		die_errno("cannot change the flags of '%s'", path);
	close(fd);
	return old;
}

static bool has_flags(const FTSENT *entry)
{
	return entry->fts_info == FTS_F || entry->fts_info == FTS_D;
}

void survey_copy_flags(const char *from, const char *to)
{
	FTS *tree = survey_begin(from);
	const FTSENT *entry;

	while ((entry = survey_next(tree))) {
		int flags = has_flags(entry) ? change_flags(entry->fts_accpath, 0, 0) : 0;

		if (flags & KEPT_FLAGS)
			change_flags(xformat("%s%s", to, entry->fts_path + strlen(from)),
				     flags & KEPT_FLAGS, 0);
	}
}

void survey_clear_flags(const char *path)
{
	FTS *tree = survey_begin(path);
	const FTSENT *entry;

	while ((entry = survey_next(tree)))
		if (has_flags(entry))
			change_flags(entry->fts_accpath, 0, HINDERING_FLAGS);
}

static bool is_later(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

const char *survey_changed_since(const char *path, const char *stamp)
{
	const char *changed = NULL;
	const FTSENT *entry;
	struct stat since;
	FTS *tree;

	if (stat(stamp, &since))
		die_errno("cannot read '%s'", stamp);
	tree = survey_begin(path);
	while ((entry = survey_next(tree)))
		if (entry->fts_level && (!changed || entry->fts_info != FTS_D) &&
		    is_later(entry->fts_statp->st_ctim, since.st_mtim))
			changed = xformat("%s", entry->fts_path);
	return changed;
}
