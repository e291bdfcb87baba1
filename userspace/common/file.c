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

static int try_sync_directory_of(const char *path)
{
	int fd = open(directory_of(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int error = fd < 0 || fsync(fd) ? errno : 0;

	if (fd >= 0)
		close(fd);
	return -error;
}

void sync_directory_of(const char *path)
{
	errno = -try_sync_directory_of(path);
	if (errno)
		die_errno("cannot flush the directory of '%s'", path);
}

static int try_install(const char *path, struct bytes data, mode_t mode, bool replace)
{
	const char *draft = xformat("%s.new", path);
	int fd, error = 0;

	unlink(draft);
	fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (fd < 0)
		return -errno;
	if (!write_all(fd, data) || fsync(fd))
		error = errno;
	if (close(fd) && !error)
		error = errno;
	if (!error && (replace ? rename(draft, path) : link(draft, path)))
		error = errno;
	unlink(draft);
	return -error;
}

static void install(const char *path, struct bytes data, mode_t mode, bool replace)
{
	errno = -try_install(path, data, mode, replace);
	if (errno)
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

int file_try_replace(const char *path, struct bytes data, mode_t mode)
{
	return try_install(path, data, mode, true) ?: try_sync_directory_of(path);
}
