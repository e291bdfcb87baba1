// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A service with one process for each user, which counts that user's visits.
 *
 *	cc counter-server.c -o counter-server $(pkg-config --cflags --libs libnetauth)
 *
 * Run it as './counter-server PORT', under an account that the policy lets serve that port.
 */
#include <netauth.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int must(int result)
{
	if (result < 0) {
		fprintf(stderr, "counter-server: %s\n", netauth_error());
		exit(1);
	}
	return result;
}

static void work(int queue)
{
	int connection, visits = 0;

	while ((connection = accept_by_user(queue, 0)) >= 0) {
		dprintf(connection, "uid %u, worker %d, visit %d\n", getuid(), getpid(), ++visits);
		close(connection);
	}
}

int main(int argc, char **argv)
{
	int listener = must(netauth_listen(NULL, argc > 1 ? argv[1] : "7000", 0));

	signal(SIGCHLD, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	for (;;) {
		int reservation = must(pre_accept(listener, NULL, 0));

		if (!fork()) {
			work(must(set_net_user(listener, reservation, 0)));
			return 0;
		}
		close(reservation);
	}
}
