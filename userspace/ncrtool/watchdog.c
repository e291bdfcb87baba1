// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/report.h"
#include "watchdog.h"

/* More than libncr waits for a store's lock. */
#define PATIENCE_SECONDS 15

static bool is_watched;

void watchdog_progress(void)
{
	if (is_watched)
		alarm(PATIENCE_SECONDS);
}

/* The alarm has to be fatal: nothing less ends a wait for NFS. */
static noreturn void be_child(void (*work)(void *state), void *state)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGALRM, SIG_DFL);
	is_watched = true;
	watchdog_progress();
	work(state);
	exit(STATUS_OK);
}

const char *watchdog_run(void (*work)(void *state), void *state, size_t size)
{
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status;
	pid_t pid;

	signal(SIGCHLD, SIG_DFL);
	if (shared == MAP_FAILED)
		die_errno("cannot share memory with a child process");
	memcpy(shared, state, size);
	pid = fork();
	if (!pid)
		be_child(work, shared);
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		die_errno("cannot run a child process");
	memcpy(state, shared, size);
	munmap(shared, size);

	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
		return xformat("gave no answer for %d s; its volume may be locked, or its server "
			       "down", PATIENCE_SECONDS);
	return status ? "was left unfinished" : NULL;
}
