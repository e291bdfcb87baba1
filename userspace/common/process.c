// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "input.h"
#include "memory.h"
#include "output.h"
#include "process.h"
#include "report.h"

#define FILTER_SIZE 4096

static int plan_detachment(posix_spawn_file_actions_t *files, posix_spawnattr_t *attr)
{
	return posix_spawnattr_setflags(attr, POSIX_SPAWN_SETSID) ?:
	       posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDWR, 0) ?:
	       posix_spawn_file_actions_adddup2(files, STDIN_FILENO, STDOUT_FILENO) ?:
	       posix_spawn_file_actions_adddup2(files, STDIN_FILENO, STDERR_FILENO) ?:
	       posix_spawn_file_actions_addchdir_np(files, "/");
}

static int plan_stream(posix_spawn_file_actions_t *files, int fd, int stream)
{
	return fd ? posix_spawn_file_actions_adddup2(files, fd, stream) : 0;
}

pid_t spawn(const char *const *argv, struct spawn_options options)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attr;
	pid_t child = -1;
	int error;

	/* Neither allocates. */
	posix_spawn_file_actions_init(&files);
	posix_spawnattr_init(&attr);
	error = plan_stream(&files, options.input, STDIN_FILENO) ?:
		plan_stream(&files, options.output, STDOUT_FILENO) ?:
		plan_stream(&files, options.errors, STDERR_FILENO) ?:
		(options.detached ? plan_detachment(&files, &attr) : 0) ?:
		posix_spawnp(&child, options.path ?: argv[0], &files, &attr, (char *const *)argv,
			     options.environment ?: environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attr);
	errno = error;
	return error ? -1 : child;
}

int child_wait(pid_t child, int flags)
{
	int status;

	while (waitpid(child, &status, flags) < 0)
		if (errno != EINTR)
			die_errno("cannot wait for a child");
	return status;
}

bool run_program(const char *const *argv)
{
	pid_t child;

	fflush(stdout);
	child = spawn(argv, (struct spawn_options){});
	if (child < 0)
		die_errno("cannot run %s", argv[0]);
	return !child_wait(child, 0);
}

bool run_filter(const char *const *argv, struct bytes input, struct bytes *output)
{
	int in[2], out[2];
	pid_t child;

	if (input.len > FILTER_SIZE)
		return false;
	if (pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC) || !write_all(in[1], input))
		die_errno("cannot run %s", argv[0]);
	close(in[1]);
	child = spawn(argv, (struct spawn_options){ .input = in[0], .output = out[1] });
	if (child < 0)
		note("cannot run %s: %s", argv[0], strerror(errno));
	close(in[0]);
	close(out[1]);
	*output = input_read((struct input){ out[0], argv[0] }, xalloc(FILTER_SIZE), FILTER_SIZE);
	close(out[0]);
	return child > 0 && !child_wait(child, 0);
}
