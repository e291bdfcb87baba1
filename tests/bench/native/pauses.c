// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * pauses WORK fast|plain
 *
 * Prints the longest stretch of an operation, in nanoseconds of CPU time, in which it gives other
 * tasks no chance to run. Interrupts only add to that, so it is the least of several tries.
 */
#include <err.h>
#include <math.h>
#include <stdio.h>

#include "work.h"

#define TRIES 9

static double last, longest;

static void note_chance(void)
{
	double now = work_clock();

	longest = max(longest, now - last);
	last = now;
}

int main(int argc, char **argv)
{
	static struct input input;
	const struct work *work;
	double least = INFINITY;

	if (argc != 3)
		errx(2, "usage: pauses WORK fast|plain");
	native_hide_features(strcmp(argv[2], "plain") ? 0 : X86_FEATURE_ADX);
	work = work_find(argv[1]);
	for (int i = 0; i < TRIES; i++) {
		/* A fresh RSA key makes its blinding pair, which is the longest step. */
		work->prepare(work, &input, true);
		native_on_resched = note_chance;
		longest = 0;
		last = work_clock();
		if (work->run(work, &input))
			errx(1, "the back end failed");
		note_chance();
		native_on_resched = NULL;
		least = min(least, longest);
	}
	printf("%.0f\n", least);
	return 0;
}
