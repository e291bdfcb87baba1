/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The back end's operations, in one form, for the programs that time them. */
#ifndef BENCH_WORK_H
#define BENCH_WORK_H

#include "backend.h"

#define MAX_NUMBER 5120

/* All that one operation reads. Each uses the fields that it needs. Zeroed at first. */
struct input {
	struct ncr_rsa *rsa;
	u8 secret[MAX_NUMBER], public[MAX_NUMBER], nonce[72], output[MAX_NUMBER];
};

/**
 * struct work - an operation
 * @name: as the report shows it
 * @size: the width of its modulus or scalar
 * @prepare: fills in random secrets or, if @fixed, the same unusual ones every time
 * @run: does it, and returns 0
 * @lattice: its parameter set, if it has one in place of a size
 */
struct work {
	const char *name;
	size_t size;
	void (*prepare)(const struct work *work, struct input *input, bool fixed);
	int (*run)(const struct work *work, const struct input *input);
	const struct ncr_lattice *lattice;
};

/* What is signed, as a digest or as a message. */
extern const u8 work_digest[32];

/* Starts the back end. Exits if nothing has that name. */
const struct work *work_find(const char *name);

/* This thread's CPU time, in nanoseconds. */
double work_clock(void);

#endif /* BENCH_WORK_H */
