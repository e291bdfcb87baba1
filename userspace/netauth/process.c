// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/report.h"
#include "process.h"
#include "threads.h"

#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"

/* Whatever the caller's $PATH is, the program is the system's. */
static pid_t spawn_from_system(const char **argv, int out)
{
	char *environment[] = { "PATH=" SYSTEM_PATH, NULL }, **own = environ;
	pid_t child;

	environ = environment;
	child = spawn(argv, (struct spawn_options){ .output = out });
	environ = own;
	return child;
}

char *program_output(const char **argv)
{
	int out = memfd_create("output", MFD_CLOEXEC), status;
	pid_t child = out < 0 ? -1 : spawn_from_system(argv, out);
	char *text;
	off_t len;

	if (child < 0) {
		note("cannot run %s: %s; netauth needs wireguard-tools, iproute2 and passwd",
		     argv[0], strerror(errno));
		close(out);
		return NULL;
	}
	status = child_wait(child, 0);
	len = lseek(out, 0, SEEK_END);
	text = xalloc(len);
	if (pread(out, text, len, 0) != len)
		die_errno("cannot read the output of %s", argv[0]);
	close(out);
	return status ? NULL : text;
}

static void process_interrupt(int number)
{
	(void)number;
}

void children_start(struct children *children, unsigned int limit)
{
	sigset_t blocked;

	*children = (struct children){ .limit = limit };
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	signal(SIGCHLD, process_interrupt);
	signal(SIGPIPE, SIG_IGN);
}

void signals_reset(void)
{
	sigset_t none;

	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

pid_t children_fork(struct children *children)
{
	pid_t child = fork();

	if (child < 0)
		note_and_pause(errno == EAGAIN ? "cannot fork: there are too many processes" :
						 "cannot fork: out of memory");
	children->count += child > 0;
	if (!child)
		signals_reset();
	return child;
}

void children_poll(struct children *children, struct pollfd *fds, size_t count)
{
	sigset_t none;
	int ready;

	sigemptyset(&none);
	do {
		bool is_full;

		while (children->count && waitpid(-1, NULL, WNOHANG) > 0)
			children->count--;
		is_full = children->count >= children->limit;
		fds[0].revents = 0;
		ready = ppoll(fds + is_full, count - is_full, NULL, &none);
	} while (ready < 0 && errno == EINTR);
	if (ready < 0)
		die_errno("cannot wait for connections");
}
