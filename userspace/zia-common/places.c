// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/report.h"
#include "places.h"

static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

const char *domain_folder(const char *given)
{
	return given ?: variable("ZIA_DOMAIN") ?: "/var/lib/zia/domain";
}

const char *host_folder(void)
{
	return variable("ZIA_HOST") ?: "/etc/zia";
}

const char *token_folder(const char *given)
{
	const char *home = variable("HOME");
	const struct passwd *account;

	if (given || variable("ZIA_TOKEN"))
		return given ?: variable("ZIA_TOKEN");
	if (variable("XDG_STATE_HOME"))
		return xformat("%s/zia-token", variable("XDG_STATE_HOME"));
	if (!home && (account = getpwuid(getuid())))
		home = account->pw_dir;
	if (!home)
		die(STATUS_USAGE, "you have no home directory; name a folder in $ZIA_TOKEN");
	return xformat("%s/.local/state/zia-token", home);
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
