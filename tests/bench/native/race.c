// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * race WORK COUNT
 *
 * Prints OpenSSL's version. Unless that lacks the algorithm, it and the back end then take turns
 * at COUNT operations. Each round prints the nanoseconds of CPU time that one took in each.
 */
#include <err.h>
#include <openssl/crypto.h>
#include <stdio.h>

#include "peer.h"
#include "work.h"

#define ROUNDS 15

int main(int argc, char **argv)
{
	static struct input input;
	const struct work *work;
	long count;

	if (argc != 3)
		errx(2, "usage: race WORK COUNT");
	work = work_find(argv[1]);
	count = strtol(argv[2], NULL, 10);
	puts(OpenSSL_version(OPENSSL_VERSION_STRING));
	if (!peer_init(work->name))
		return 0;
	work->prepare(work, &input, false);

	for (int round = 0; round < ROUNDS; round++) {
		double start = work_clock(), middle;

		for (long i = 0; i < count; i++) {
			if (work->run(work, &input))
				errx(1, "the back end failed");
		}
		middle = work_clock();
		for (long i = 0; i < count; i++)
			peer_run();
		printf("%.0f %.0f\n", (middle - start) / count, (work_clock() - middle) / count);
	}
	return 0;
}
