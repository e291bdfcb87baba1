/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Shows on standard error how far a long job is: on a terminal as one line that is redrawn, and
 * elsewhere as a line every ten seconds. A short job shows nothing.
 */
#ifndef COMMON_PROGRESS_H
#define COMMON_PROGRESS_H

#include <stdint.h>

/* @verb is such as "checked". @total counts objects, and is zero if that is not known. */
void progress_start(const char *verb, uint64_t total);
void progress_add(uint64_t objects, uint64_t bytes);
/* Takes the line away until the next step, so that something else can be printed. */
void progress_clear(void);

#endif /* COMMON_PROGRESS_H */
