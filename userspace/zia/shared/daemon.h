/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starting a daemon, once. These die when they fail. */
#ifndef ZIA_DAEMON_H
#define ZIA_DAEMON_H

#include <stdbool.h>
#include <sys/types.h>

/* Only the child returns. The parent exits at daemon_ready(), or as the child does before it. */
void daemon_detach(void);
/* After daemon_detach(), lets go of the caller's streams, and appends messages to @log. */
void daemon_ready(const char *log);
/* A descriptor for SIGHUP, SIGINT and SIGTERM, which then no longer end the process. */
int daemon_signals(void);

/* Locks the file until this process ends. False if another has it. */
bool daemon_claim(const char *path);
/* Whether another process has claimed the file. */
bool daemon_is_running(const char *path);

/* Runs @argv, found through $PATH, and returns whether it succeeded. */
bool run_program(const char *const *argv);
/* The program called @name in this one's folder, or else just @name. */
const char *program_beside(const char *name);

#endif /* ZIA_DAEMON_H */
