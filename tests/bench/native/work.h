/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The back end's operations on secrets, in one form, for the programs that time them. */
#ifndef BENCH_WORK_H
#define BENCH_WORK_H

#include "backend.h"

#define MAX_NUMBER 512

/* All that one operation reads. Each uses the fields that it needs. Zeroed at first. */
struct input {
	struct ncr_rsa *rsa;
	u8 secret[MAX_NUMBER], public[MAX_NUMBER], nonce[72];
};

/**
 * struct work - an operation
 * @name: as the report shows it
 * @size: the width of its modulus or scalar
 * @prepare: fills in random secrets or, if @fixed, the same unusual ones every time
 * @run: does it, and returns 0
 */
struct work {
	const char *name;
	size_t size;
	void (*prepare)(const struct work *work, struct input *input, bool fixed);
	int (*run)(const struct work *work, const struct input *input);
};

/* Starts the back end. Exits if nothing has that name. */
const struct work *work_find(const char *name);

#endif /* BENCH_WORK_H */
