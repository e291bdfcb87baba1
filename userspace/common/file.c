// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#include "file.h"
#include "memory.h"
#include "output.h"
#include "report.h"

const char *directory_of(const char *path)
{
	return dirname(xformat("%s", path));
}

void sync_directory_of(const char *path)
{
	int fd = open(directory_of(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || fsync(fd) || close(fd))
		die_errno("cannot flush the directory of '%s'", path);
}

static void install(const char *path, struct bytes data, mode_t mode, bool replace)
{
	const char *draft = xformat("%s.new", path);
	int fd, error;

	unlink(draft);
	fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (fd >= 0 && write_all(fd, data) && !fsync(fd) && !close(fd) &&
	    !(replace ? rename(draft, path) : link(draft, path)))
		error = 0;
	else
		error = errno;
	unlink(draft);
	errno = error;
	if (error)
		die_errno("cannot write '%s', which is unchanged", path);
	sync_directory_of(path);
}

void file_create(const char *path, struct bytes data, mode_t mode)
{
	install(path, data, mode, false);
}

void file_replace(const char *path, struct bytes data, mode_t mode)
{
	install(path, data, mode, true);
}
