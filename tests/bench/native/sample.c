// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * sample WORK COUNT
 *
 * Does the operation COUNT times, on fixed and on random secrets in a random order. For each, prints
 * 1 if the secret was the fixed one or else 0, and the ticks of the processor's time-stamp counter.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <x86intrin.h>

#include "work.h"

#define BATCH 100

static u64 ticks(void)
{
	u64 now;

	_mm_lfence();
	now = __rdtsc();
	_mm_lfence();
	return now;
}

/* Nothing that depends on the kind of secret happens between two timed operations. */
static void sample_batch(const struct work *work)
{
	static struct input inputs[BATCH];
	u64 spent[BATCH];
	u8 coins[BATCH];

	get_random_bytes(coins, sizeof(coins));
	for (int i = 0; i < BATCH; i++)
		work->prepare(work, &inputs[i], coins[i] & 1);
	for (int i = 0; i < BATCH; i++) {
		u64 start = ticks();

		if (work->run(work, &inputs[i]))
			errx(1, "%s failed", work->name);
		spent[i] = ticks() - start;
	}
	for (int i = 0; i < BATCH; i++)
		printf("%d %lu\n", coins[i] & 1, spent[i]);
}

int main(int argc, char **argv)
{
	const struct work *work;

	if (argc != 3)
		errx(2, "usage: sample WORK COUNT");
	work = work_find(argv[1]);
	for (long left = strtol(argv[2], NULL, 10); left > 0; left -= BATCH)
		sample_batch(work);
	return 0;
}
