/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running other programs. */
#ifndef COMMON_PROCESS_H
#define COMMON_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

#include "bytes.h"

/* Zero leaves each of these as the caller has it. */
struct spawn_options {
	int input, output, errors;	/* descriptors for its standard streams */
	char *const *environment;
	const char *path;		/* what to run, in place of the first argument */
	bool detached;			/* in a session of its own, in /, with no file of ours */
};

/* The program is found through the caller's $PATH. Returns its pid, or -1 with errno set. */
pid_t spawn(const char *const *argv, struct spawn_options options);
/* Returns the status as waitpid() gives it. This and the rest die when they fail. */
int child_wait(pid_t child, int flags);
/* Returns whether the program succeeded. */
bool run_program(const char *const *argv);
/* Likewise, through pipes, so that no file has a secret. Each of the two fits in a page. */
bool run_filter(const char *const *argv, struct bytes input, struct bytes *output);

#endif /* COMMON_PROCESS_H */
