/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A worker of 'netauth serve': it becomes a user, and runs the command for each connection. */
#ifndef NETAUTH_WORKER_H
#define NETAUTH_WORKER_H

#include <stdnoreturn.h>
#include <sys/types.h>

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

struct job {
	const char *path;
	char **argv;
	unsigned int limit;	/* of connections at once */
};

noreturn void worker_run(const struct job *job, int listener, uid_t uid, int reservation);

#endif /* NETAUTH_WORKER_H */
