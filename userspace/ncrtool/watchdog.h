/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work on files that may never answer, as in a locked volume or on a dead server. */
#ifndef NCRTOOL_WATCHDOG_H
#define NCRTOOL_WATCHDOG_H

#include "common/bytes.h"

/*
 * Runs @work in a child process, and takes back what it changed in the @size bytes at @state.
 * If the child makes no progress for too long, it is ended. The result is NULL if it finished, and
 * otherwise completes a sentence about the files that it was working on.
 */
const char *watchdog_run(void (*work)(void *state), void *state, size_t size);
/* Tells the watchdog, if there is one, that the work goes on. */
void watchdog_progress(void);

#endif /* NCRTOOL_WATCHDOG_H */
