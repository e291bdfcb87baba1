/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running one daemon of a kind. These die when they fail. */
#ifndef ZIA_DAEMON_H
#define ZIA_DAEMON_H

#include <stdbool.h>
#include <sys/types.h>

/* A descriptor for SIGHUP, SIGINT and SIGTERM, which then no longer end the process. */
int daemon_signals(void);

/* Locks the file until this process ends. False if another has it. */
bool daemon_claim(const char *path);
/* Whether another process has claimed the file. */
bool daemon_is_running(const char *path);

/* The program called @name in this one's folder, or else just @name. */
const char *program_beside(const char *name);

#endif /* ZIA_DAEMON_H */
