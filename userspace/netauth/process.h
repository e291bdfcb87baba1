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
struct brood {
	unsigned int count, limit;
};

void brood_start(struct brood *brood, unsigned int limit);
/* Like fork(). It reports a failure, and pauses. The child's signals are as in a new process. */
pid_t brood_fork(struct brood *brood);
/* Reaps children until one of @fds is ready. The first is left out while the brood is full. */
void brood_poll(struct brood *brood, struct pollfd *fds, size_t count);

/* Reports a failure that may pass, and pauses so that it cannot fill the log. */
void stumble(const char *message);

/* If --background is given: prints a child's pid and exits, and the child returns. */
void background_if_asked(void);

#endif /* NETAUTH_PROCESS_H */
