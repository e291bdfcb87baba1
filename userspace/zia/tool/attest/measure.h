/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the files that IMA would measure, and their digests. These functions die when they fail. */
#ifndef ATTEST_MEASURE_H
#define ATTEST_MEASURE_H

#include <sys/types.h>

#include "common/input.h"
#include "zia/attest/criteria.h"

/*
 * Approves the next @size bytes of @input as @path, if they may be code. Otherwise it reads only
 * their start. Returns how many it read.
 */
uint64_t measure_stream(struct criteria *criteria, struct input input, uint64_t size,
			const char *path, mode_t mode);
/* A Debian package's files, and the scripts that dpkg runs to install it. */
void measure_package(struct criteria *criteria, const char *path);

#endif /* ATTEST_MEASURE_H */
