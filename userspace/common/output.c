// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output.h"
#include "report.h"

static bool was_empty_file, written;

bool write_all(int fd, struct bytes data)
{
	while (data.len) {
		ssize_t len = write(fd, data.data, data.len);

		if (len < 0 && errno != EINTR)
			return false;
		if (len > 0)
			bytes_take(&data, len);
	}
	return true;
}

void output_init(void)
{
	struct stat st;

	/* A closed standard stream must go on failing, and never become a key's file. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) != fd)
			die_errno("cannot reserve descriptor %d", fd);

	signal(SIGXFSZ, SIG_IGN);
	was_empty_file = !fstat(STDOUT_FILENO, &st) && S_ISREG(st.st_mode) && !st.st_size;
}

void output_expect_binary(void)
{
	if (isatty(STDOUT_FILENO))
		die(STATUS_USAGE, "the output is binary; redirect it to a file or a pipe");
}

void output_write(struct bytes data)
{
	written |= data.len > 0;
	if (!write_all(STDOUT_FILENO, data))
		die_errno("cannot write to standard output");
}

void output_finish(void)
{
	/* Some file systems report a failed write only when a descriptor is closed. */
	if (fflush(stdout) || ferror(stdout) || close(dup(STDOUT_FILENO)))
		die_errno("cannot write to standard output");
}

void output_retract(void)
{
	if (was_empty_file && written && !ftruncate(STDOUT_FILENO, 0))
		lseek(STDOUT_FILENO, 0, SEEK_SET);
}
