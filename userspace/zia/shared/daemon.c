// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/report.h"
#include "daemon.h"

int daemon_signals(void)
{
	sigset_t set;
	int fd;

	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&set);
	sigaddset(&set, SIGHUP);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (fd < 0 || sigprocmask(SIG_BLOCK, &set, NULL))
		die_errno("cannot catch signals");
	return fd;
}

bool daemon_claim(const char *path)
{
	struct flock lock = { .l_type = F_WRLCK };
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);

	if (fd >= 0 && !fcntl(fd, F_SETLK, &lock))
		return true;
	if (fd < 0 || (errno != EAGAIN && errno != EACCES))
		die_errno("cannot lock '%s'", path);
	close(fd);
	return false;
}

bool daemon_is_running(const char *path)
{
	struct flock lock = { .l_type = F_WRLCK };
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);

	if (fd < 0)
		return false;
	if (fcntl(fd, F_GETLK, &lock))
		die_errno("cannot examine '%s'", path);
	close(fd);
	return lock.l_type != F_UNLCK;
}

const char *program_beside(const char *name)
{
	char *self = xalloc(PATH_MAX);
	const char *path;

	if (readlink("/proc/self/exe", self, PATH_MAX) < 0)
		return name;
	path = xformat("%s/%s", directory_of(self), name);
	return access(path, X_OK) ? name : path;
}
