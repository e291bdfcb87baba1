// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input.h"
#include "memory.h"
#include "report.h"

/* Nearly every file is smaller, and so spares the wiping of a whole megabyte. */
#define USUAL_SIZE 16384

bool input_is_stdin(const char *path)
{
	return !path || !strcmp(path, "-");
}

const char *input_name(const char *path)
{
	return input_is_stdin(path) ? "standard input" : xformat("'%s'", path);
}

struct input input_open(const char *path)
{
	struct input input = { STDIN_FILENO, input_name(path) };

	if (!input_is_stdin(path))
		input.fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (input.fd < 0)
		die_errno("cannot open %s", input.name);
	return input;
}

struct bytes input_read(struct input input, uint8_t *buffer, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t len = read(input.fd, buffer + done, size - done);

		if (!len)
			break;
		if (len > 0)
			done += len;
		else if (errno != EINTR)
			die_errno("cannot read %s", input.name);
	}
	return bytes_of(buffer, done);
}

struct bytes input_slurp(const char *path, const char *what)
{
	struct input input = input_open(path);
	struct bytes all = input_read(input, xalloc(USUAL_SIZE), USUAL_SIZE);

	if (all.len == USUAL_SIZE) {
		uint8_t *large = memcpy(xalloc(INPUT_MAX_SIZE + 1), all.data, all.len);

		all.data = large;
		all.len += input_read(input, large + all.len, INPUT_MAX_SIZE + 1 - all.len).len;
	}
	if (all.len > INPUT_MAX_SIZE)
		die(STATUS_BAD_INPUT, "%s is larger than 1 MiB, too large for %s; check the path",
		    input.name, what);
	if (input.fd != STDIN_FILENO)
		close(input.fd);
	return all;
}
