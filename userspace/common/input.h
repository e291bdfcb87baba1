/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files that the user names. A path that is NULL or "-" is standard input. */
#ifndef COMMON_INPUT_H
#define COMMON_INPUT_H

#include "bytes.h"

/* How much of a stream is in memory at once. */
#define INPUT_CHUNK 65536
#define INPUT_MAX_SIZE (1 << 20)

struct input {
	int fd;
	const char *name;	/* for messages */
};

bool input_is_stdin(const char *path);
const char *input_name(const char *path);
struct input input_open(const char *path);
/* Fills @buffer. The result is shorter than @size only at the end of the input. */
struct bytes input_read(struct input input, uint8_t *buffer, size_t size);
/* All of a file that should be @what, and so no longer than 1 MiB. */
struct bytes input_slurp(const char *path, const char *what);

#endif /* COMMON_INPUT_H */
