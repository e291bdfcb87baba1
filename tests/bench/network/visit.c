// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: visit serve-forking|serve-alone ADDRESS PORT UID
 *        visit serve-netauth ADDRESS PORT
 *        visit serve-activated ADDRESS PORT
 *        visit plain|netauth ADDRESS PORT ROUNDS
 *        visit run COMMAND...
 *
 * The netAuth paper's connect-send-recv: a client sends 128 bytes, and a process that has become
 * its user sends them back. A server prints a line when it is ready, and a client its cost.
 */
#include <arpa/inet.h>
#include <err.h>
#include <netauth.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

struct message {
	uid_t uid;			/* of the process that answers */
	char text[128 - sizeof(uid_t)];
};

static struct sockaddr_in server;
static const struct sockaddr *const address = (const struct sockaddr *)&server;
static char **words;

static int must(long result)
{
	if (result < 0)
		err(1, "a call failed");
	return (int)result;
}

static int must_auth(int result)
{
	if (result < 0)
		errx(1, "%s", netauth_error());
	return result;
}

static void answer(int connection)
{
	struct message message;

	if (recv(connection, &message, sizeof(message), MSG_WAITALL) == sizeof(message)) {
		message.uid = getuid();
		must(send(connection, &message, sizeof(message), 0));
	}
	close(connection);
}

static void announce(void)
{
	signal(SIGCHLD, SIG_IGN);
	puts("ready");
	fflush(stdout);
}

static int plain_listener(void)
{
	int listener = must(socket(AF_INET, SOCK_STREAM, 0));
	const int on = 1;

	must(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
	must(bind(listener, address, sizeof(server)));
	must(listen(listener, SOMAXCONN));
	return listener;
}

static void serve_alone(uid_t uid)
{
	int listener = plain_listener();

	must(setuid(uid));
	announce();
	for (;;)
		answer(must(accept(listener, NULL, NULL)));
}

static void serve_forking(uid_t uid)
{
	int listener = plain_listener();

	announce();
	for (;;) {
		int connection = must(accept(listener, NULL, NULL));

		if (!must(fork())) {
			must(setuid(uid));
			answer(connection);
			_exit(0);
		}
		close(connection);
	}
}

static void serve_netauth(void)
{
	int listener = must_auth(netauth_listen(words[0], words[1], 0));

	announce();
	for (;;) {
		int reservation = must_auth(pre_accept(listener, NULL, 0)), queue, connection;

		if (!must(fork())) {
			queue = must_auth(set_net_user(listener, reservation, 0));
			while ((connection = accept_by_user(queue, 0)) >= 0)
				answer(connection);
			_exit(0);
		}
		close(reservation);
	}
}

/* On the socket that it is given. */
static void serve_activated(void)
{
	for (;;)
		answer(must(accept(STDERR_FILENO + 1, NULL, NULL)));
}

static void ask(int connection)
{
	static const struct message question = { .text = "Who answers?" };
	struct message reply;

	must(send(connection, &question, sizeof(question), 0));
	if (recv(connection, &reply, sizeof(reply), MSG_WAITALL) != sizeof(reply) ||
	    reply.uid != getuid() || memcmp(reply.text, question.text, sizeof(reply.text)) != 0)
		errx(1, "the reply is wrong, or is another user's");
	close(connection);
}

static void visit_plain(void)
{
	int connection = must(socket(AF_INET, SOCK_STREAM, 0));

	must(connect(connection, address, sizeof(server)));
	ask(connection);
}

static void visit_netauth(void)
{
	ask(must_auth(connect_by_user(address, sizeof(server), 0)));
}

static void run(void)
{
	int status;
	pid_t child;

	if (posix_spawnp(&child, words[0], NULL, NULL, words, environ) ||
	    waitpid(child, &status, 0) < 0 || status)
		errx(1, "%s failed", words[0]);
}

int main(int argc, char **argv)
{
	const char *job = argc > 2 ? argv[1] : "";
	long number = argc > 4 ? strtol(argv[4], NULL, 10) : 0;

	words = argv + 2;
	if (!strcmp(job, "run")) {
		printf("%ld\n", clock_whole_cost(run, 1));
		return 0;
	}
	if (argc < 4 || !inet_aton(argv[2], &server.sin_addr))
		errx(2, "usage: visit JOB ADDRESS PORT [NUMBER], or visit run COMMAND...");
	server.sin_family = AF_INET;
	server.sin_port = htons(strtol(argv[3], NULL, 10));
	if (!strcmp(job, "serve-netauth"))
		serve_netauth();
	else if (!strcmp(job, "serve-activated"))
		serve_activated();
	else if (number > 0 && !strcmp(job, "serve-forking"))
		serve_forking(number);
	else if (number > 0 && !strcmp(job, "serve-alone"))
		serve_alone(number);
	else if (number > 0 && !strcmp(job, "plain"))
		printf("%ld\n", clock_whole_cost(visit_plain, number));
	else if (number > 0 && !strcmp(job, "netauth"))
		printf("%ld\n", clock_whole_cost(visit_netauth, number));
	else
		errx(2, "the job is unknown, or lacks its number");
	return 0;
}
