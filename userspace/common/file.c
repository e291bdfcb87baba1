// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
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

static void file_install(const char *path, struct bytes data, mode_t mode, bool replace)
{
	errno = -try_install(path, data, mode, replace);
	if (errno)
		die_errno("cannot write '%s', which is unchanged", path);
	sync_directory_of(path);
}

void file_create(const char *path, struct bytes data, mode_t mode)
{
	file_install(path, data, mode, false);
}

void file_replace(const char *path, struct bytes data, mode_t mode)
{
	file_install(path, data, mode, true);
}

int file_try_replace(const char *path, struct bytes data, mode_t mode)
{
	return try_install(path, data, mode, true) ?: try_sync_directory_of(path);
}

void folder_make(const char *path, mode_t mode)
{
	char *parent = xformat("%s", path);

	/* A parent that cannot be made shows when the folder itself is. */
	for (char *at = parent + !!*parent; (at = strchr(at, '/')) && at[strspn(at, "/")]; at++) {
		*at = '\0';
		mkdir(parent, 0755);
		*at = '/';
	}
	if (mkdir(path, mode) && errno != EEXIST)
		die_errno("cannot make the folder '%s'", path);
}

static int read_open_file(int fd, size_t limit, struct bytes *data)
{
	struct stat st;
	uint8_t *buffer;
	ssize_t len;

	if (fstat(fd, &st))
		return -errno;
	if (!S_ISREG(st.st_mode))
		return S_ISDIR(st.st_mode) ? -EISDIR : -EBADMSG;
	if ((uint64_t)st.st_size > limit)
		return -EFBIG;
	buffer = xalloc(st.st_size);
	*data = bytes_of(buffer, 0);
	while ((len = read(fd, buffer + data->len, st.st_size - data->len)) > 0)
		data->len += len;
	return len < 0 ? -errno : 0;
}

int file_read(const char *path, size_t limit, struct bytes *data)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK), err;

	*data = bytes_of("", 0);
	if (fd < 0)
		return -errno;
	err = read_open_file(fd, limit, data);
	close(fd);
	return err;
}
