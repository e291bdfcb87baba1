// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/report.h"
#include "daemon.h"

static int ready_fd = -1;

static int wait_for(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) != child || !WIFEXITED(status))
		return STATUS_SYSTEM;
	return WEXITSTATUS(status);
}

void daemon_detach(void)
{
	int ends[2];
	pid_t child;
	char ready;

	closefrom(STDERR_FILENO + 1);
	if (pipe2(ends, O_CLOEXEC) || (child = fork()) < 0)
		die_errno("cannot start in the background");
	if (child) {
		close(ends[1]);
		exit(read(ends[0], &ready, sizeof(ready)) == 1 ? STATUS_OK : wait_for(child));
	}
	close(ends[0]);
	ready_fd = ends[1];
	setsid();
}

static void redirect(int stream, const char *path, int flags)
{
	int fd = open(path, flags | O_NOCTTY | O_NOFOLLOW, 0600);

	if (fd < 0 || dup2(fd, stream) < 0)
		die_errno("cannot open '%s'", path);
	close(fd);
}

void daemon_ready(const char *log)
{
	if (ready_fd < 0)
		return;
	redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
	redirect(STDOUT_FILENO, "/dev/null", O_WRONLY);
	redirect(STDERR_FILENO, log, O_WRONLY | O_CREAT | O_APPEND);
	if (write(ready_fd, "", 1) != 1)
		note("the process that started this one has gone");
	close(ready_fd);
	ready_fd = -1;
}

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

bool run_program(const char *const *argv)
{
	pid_t child;

	fflush(stdout);
	errno = posix_spawnp(&child, argv[0], NULL, NULL, (char *const *)argv, environ);
	if (errno)
		die_errno("cannot run %s", argv[0]);
	return wait_for(child) == STATUS_OK;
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
