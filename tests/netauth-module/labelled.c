// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A program for rules to name. It prints AT_SECURE and the errno of binding port 7100, in itself
 * and in a child. Then it executes its arguments, or else waits for its input to end.
 */
#include <err.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

static int try_bind(void)
{
	struct sockaddr_in name = { .sin_family = AF_INET, .sin_port = htons(7100) };
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	int error = bind(fd, (struct sockaddr *)&name, sizeof(name)) ? errno : 0;

	close(fd);
	return error;
}

static void report(void)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(try_bind());
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(1, "child");
	dprintf(STDOUT_FILENO, "%lu %d %d\n", getauxval(AT_SECURE), try_bind(),
		WEXITSTATUS(status));
}

int main(int argc, char **argv)
{
	char byte;

	report();
	if (argc > 1) {
		execv(argv[1], argv + 1);
		err(1, "%s", argv[1]);
	}
	while (read(STDIN_FILENO, &byte, 1) == 1)
		report();
	return 0;
}
