/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef METER_H
#define METER_H

#include <time.h>

/*
 * Calls @work with each number below @warm_up + @count, and prints the mean nanoseconds on @clock
 * of the last @count calls.
 */
void meter_on(clockid_t clock, void (*work)(int round), int warm_up, int count);

/* The same for all that the machine does. */
static inline void meter(void (*work)(int round), int warm_up, int count)
{
	meter_on(CLOCK_MONOTONIC, work, warm_up, count);
}

/* A command's argument. */
int meter_number(const char *text);
/* Each ends the program after a failure of that library, and otherwise returns its argument. */
long need_ncr(long result);
int need_openssl(int success, const char *what);

#endif /* METER_H */
