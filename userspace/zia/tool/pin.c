// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/digest.h"
#include "common/escape.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/report.h"
#include "pin.h"
#include "zia/shared/places.h"

static const char *file_for(const char *path, const char *suffix)
{
	uint8_t digest[SHA256_DIGEST_SIZE];

	DIGEST(digest, bytes_of_string(path));
	return xformat("%s/pins/%s%s", host_folder(), as_hex(bytes_of(digest, sizeof(digest))),
		       suffix);
}

/*
 * mount(8) resolves symlinks before we see the path. So a lower tree that was replaced by a
 * symlink to another would pass for a new one, were it not for the record of @mountpoint.
 */
static const char *name_of_lower(const char *lower, const char *record)
{
	char *real = xalloc(PATH_MAX);
	struct bytes last;

	if (file_read(record, PATH_MAX, &last))
		return lower;
	if (realpath((const char *)last.data, real) && !strcmp(real, lower))
		return (const char *)last.data;
	return lower;
}

static bool is_read_only(const char *path)
{
	while (access(path, F_OK) && errno == ENOENT && strlen(path) > 1)
		path = directory_of(path);
	return access(path, W_OK) && errno == EROFS;
}

int pin_open(const char *lower, const char *mountpoint)
{
	const char *record = file_for(mountpoint, ".last");
	const char *name = name_of_lower(lower, record), *path = file_for(name, "");
	struct bytes last;
	int pin;

	if (is_read_only(path)) {
		pin = open(path, O_RDONLY | O_CLOEXEC);
		if (pin < 0 && errno != ENOENT)
			die_errno("cannot open '%s', the pin of '%s'", path, lower);
		if (pin < 0)
			note("'%s' is not pinned, since '%s' is read-only", lower, host_folder());
		return pin;
	}
	folder_make(host_folder(), 0755);
	folder_make(directory_of(path), 0700);
	pin = open(path, O_RDWR | O_CLOEXEC);
	if (pin < 0 && errno == ENOENT) {
		pin = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
		sync_directory_of(path);
	}
	if (pin < 0)
		die_errno("cannot open '%s', the pin of '%s'", path, lower);
	if (file_read(record, PATH_MAX, &last) || !bytes_equal(last, bytes_of_string(name)))
		file_replace(record, bytes_of_string(name), 0600);
	return pin;
}

void pin_forget(const char *lower)
{
	char *real = xalloc(PATH_MAX);
	const char *path;

	if (geteuid() || !realpath(lower, real))
		return;
	path = file_for(real, "");
	if (!unlink(path))
		sync_directory_of(path);
}
