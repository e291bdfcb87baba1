/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Child processes, and going into the background. */
#ifndef NETAUTH_PROCESS_H
#define NETAUTH_PROCESS_H

#include <poll.h>
#include <stdbool.h>
#include <sys/types.h>

#include "common/process.h"

#define DEFAULT_LIMIT 1024

/* Runs a program of the system's. NULL if it fails; its complaints go to standard error. */
char *program_output(const char **argv);
#define RUN(...) program_output((const char *[]){ __VA_ARGS__, NULL })

/* A server's children. */
struct children {
	unsigned int count, limit;
};

void children_start(struct children *children, unsigned int limit);
/* Like fork(). It reports a failure, and pauses. The child's signals are as in a new process. */
pid_t children_fork(struct children *children);
/* Reaps children until one of @fds is ready. The first is left out while they are at the limit. */
void children_poll(struct children *children, struct pollfd *fds, size_t count);

/* Reports a failure that may pass, and pauses so that it cannot fill the log. */
void note_and_pause(const char *message);

/* If --background is given: prints a child's pid and exits, and the child returns. */
void background_if_asked(void);

#endif /* NETAUTH_PROCESS_H */
