/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Child processes. */
#ifndef NETAUTH_PROCESS_H
#define NETAUTH_PROCESS_H

#include <poll.h>
#include <stdbool.h>
#include <sys/types.h>

#include "common/process.h"

/* Runs a program of the system's. NULL if it fails; its complaints go to standard error. */
char *program_output(const char **argv);
#define RUN(...) program_output((const char *[]){ __VA_ARGS__, NULL })

/* Makes them as in a new process. */
void signals_reset(void);

/* A server's children. */
struct children {
	unsigned int count, limit;
};

void children_start(struct children *children, unsigned int limit);
/* Like fork(). It reports a failure, and pauses. The child's signals are as in a new process. */
pid_t children_fork(struct children *children);
/* Reaps children until one of @fds is ready. The first is left out while they are at the limit. */
void children_poll(struct children *children, struct pollfd *fds, size_t count);

#endif /* NETAUTH_PROCESS_H */
