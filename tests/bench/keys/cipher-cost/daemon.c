// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The key daemon of the NCR paper: a second process, which works on the caller's memory with no
 * copy, and two semaphores. It checks nothing, so no real one could be cheaper.
 */
#include <err.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "engine.h"

static struct {
	sem_t asked, answered;
} *channel;

static void take(sem_t *semaphore)
{
	if (sem_wait(semaphore))
		err(1, "cannot wait for the other process");
}

static void start(const struct job *job)
{
	pid_t client = getpid(), pid;

	channel = shared_pages(sizeof(*channel));
	sem_init(&channel->asked, 1, 0);
	sem_init(&channel->answered, 1, 0);
	pid = fork();
	if (pid < 0)
		err(1, "cannot start the daemon");
	if (pid)
		return;

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != client)
		_exit(1);
	for (;;) {
		take(&channel->asked);
		openssl_engine.encrypt(job);
		sem_post(&channel->answered);
	}
}

static void ask(const struct job *job __attribute__((unused)))
{
	sem_post(&channel->asked);
	take(&channel->answered);
}

const struct engine daemon_engine = { "daemon", start, ask };
