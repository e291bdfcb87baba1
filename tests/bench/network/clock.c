// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "clock.h"

/* Long enough for delayed acknowledgments, and for what is freed after a grace period. */
#define SETTLE_US	100000
#define BLANKS		5

long clock_now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

/* The time that the processor has waited for a device follows the time that it was idle. */
static long busy_time(void)
{
	FILE *file = fopen("/proc/timer_list", "r");
	char line[256];
	long idle = 0;

	while (file && fgets(line, sizeof(line), file)) {
		if (strstr(line, "_sleeptime"))
			idle += strtol(strchr(line, ':') + 1, NULL, 10);
		if (strstr(line, "iowait_sleeptime")) {
			fclose(file);
			return clock_now() - idle;
		}
	}
	errx(1, "/proc/timer_list does not show the idle time");
}

static long busy_for(void (*work)(void), long rounds)
{
	long start = busy_time();

	while (rounds--)
		work();
	usleep(SETTLE_US);
	return busy_time() - start;
}

long clock_whole_cost(void (*work)(void), long rounds)
{
	long blank = LONG_MAX;

	for (int i = 0; i < BLANKS; i++) {
		long cost = busy_for(work, 0);

		blank = cost < blank ? cost : blank;
	}
	return (busy_for(work, rounds) - blank) / rounds;
}
