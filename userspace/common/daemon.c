// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon.h"
#include "report.h"

static int ready_fd = -1;

/* The parent leaves by _exit(), since all that it would tidy up is now the child's. */
void daemon_detach(void)
{
	int ends[2], status;
	pid_t child;
	char ready;

	fflush(stdout);
	if (pipe(ends) || fcntl(ends[1], F_SETFD, FD_CLOEXEC) || (child = fork()) < 0)
		die_errno("cannot start in the background");
	if (!child) {
		close(ends[0]);
		ready_fd = ends[1];
		setsid();
		return;
	}
	close(ends[1]);
	if (read(ends[0], &ready, sizeof(ready)) == 1)
		_exit(STATUS_OK);
	_exit(waitpid(child, &status, 0) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) :
								    STATUS_SYSTEM);
}

static void process_redirect(int stream, const char *path, int flags)
{
	int fd = open(path, flags | O_NOCTTY | O_NOFOLLOW, 0600);

	if (fd < 0 || dup2(fd, stream) < 0)
		die_errno("cannot open '%s'", path);
	close(fd);
}

void daemon_ready(const char *log)
{
	struct stat st;

	if (ready_fd < 0)
		return;
	process_redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
	process_redirect(STDOUT_FILENO, "/dev/null", O_WRONLY);
	if (log)
		process_redirect(STDERR_FILENO, log, O_WRONLY | O_CREAT | O_APPEND);
	else if (fstat(STDERR_FILENO, &st) || !S_ISREG(st.st_mode))
		process_redirect(STDERR_FILENO, "/dev/null", O_WRONLY);
	if (write(ready_fd, "", 1) != 1)
		note("the process that started this one has gone");
	close(ready_fd);
	ready_fd = -1;
}
