// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: calls bind|connect PORT ROUNDS
 *        calls each PORT
 *
 * Prints what a socket's whole life on loopback costs, or the least that each of some calls does.
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clock.h"

#define SAMPLES 200

static struct sockaddr_in loopback;
static const struct sockaddr *const address = (const struct sockaddr *)&loopback;
static int listener;
static char byte;

static struct sample {
	const char *name;
	long least;
} samples[32], *next_sample;

static int must(long result)
{
	if (result < 0)
		err(1, "a call failed");
	return (int)result;
}

static int bound(int type)
{
	int fd = must(socket(AF_INET, type, 0));

	must(bind(fd, address, sizeof(loopback)));
	return fd;
}

/* No connection is left waiting to be forgotten. */
static void hang_up(int client, int server)
{
	static const struct linger abrupt = { .l_onoff = 1 };

	must(setsockopt(client, SOL_SOCKET, SO_LINGER, &abrupt, sizeof(abrupt)));
	close(client);
	close(server);
}

static void do_bind(void)
{
	close(bound(SOCK_STREAM));
}

static void do_connect(void)
{
	int client = must(socket(AF_INET, SOCK_STREAM, 0));

	must(connect(client, address, sizeof(loopback)));
	hang_up(client, must(accept(listener, NULL, NULL)));
}

static void record(const char *name, long cost)
{
	if (!next_sample->name || cost < next_sample->least)
		*next_sample = (struct sample){ name, cost };
	next_sample++;
}

#define TIMED(name, call) ({				\
	long start = clock_now(), result = (call);	\
							\
	record(name, clock_now() - start);		\
	must(result);					\
})

static void sample_tcp(void)
{
	int door = must(socket(AF_INET, SOCK_STREAM, 0)), client, server;

	TIMED("bind", bind(door, address, sizeof(loopback)));
	TIMED("listen", listen(door, 1));
	client = TIMED("socket", socket(AF_INET, SOCK_STREAM, 0));
	TIMED("connect", connect(client, address, sizeof(loopback)));
	server = TIMED("accept", accept(door, NULL, NULL));
	TIMED("send-tcp", send(client, &byte, 1, 0));
	TIMED("recv-tcp", recv(server, &byte, 1, 0));
	hang_up(client, server);
	close(door);
}

static void sample_udp(void)
{
	int server = bound(SOCK_DGRAM), client = must(socket(AF_INET, SOCK_DGRAM, 0));
	struct sockaddr_in from;
	socklen_t len = sizeof(from);

	must(sendto(client, &byte, 1, 0, address, sizeof(loopback)));
	TIMED("recv-udp", recvfrom(server, &byte, 1, 0, (struct sockaddr *)&from, &len));
	TIMED("send-udp", sendto(server, &byte, 1, 0, (struct sockaddr *)&from, len));
	TIMED("recv-udp-unbound", recv(client, &byte, 1, 0));
	close(client);
	close(server);
}

static void sample_local(void)
{
	int ends[2], zero = TIMED("open", open("/dev/zero", O_RDONLY));

	TIMED("read", read(zero, &byte, 1));
	close(zero);
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	TIMED("send-unix", send(ends[0], &byte, 1, 0));
	TIMED("recv-unix", recv(ends[1], &byte, 1, 0));
	close(ends[0]);
	close(ends[1]);
}

static void sample_each(void)
{
	for (int i = 0; i < SAMPLES; i++) {
		next_sample = samples;
		sample_tcp();
		sample_udp();
		sample_local();
	}
	for (const struct sample *sample = samples; sample->name; sample++)
		printf("%s %ld\n", sample->name, sample->least);
}

int main(int argc, char **argv)
{
	long rounds = argc > 3 ? strtol(argv[3], NULL, 10) : 0;

	loopback.sin_family = AF_INET;
	loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	loopback.sin_port = htons(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
	if (argc == 3 && !strcmp(argv[1], "each")) {
		sample_each();
	} else if (rounds > 0 && !strcmp(argv[1], "bind")) {
		printf("%ld\n", clock_whole_cost(do_bind, rounds));
	} else if (rounds > 0 && !strcmp(argv[1], "connect")) {
		listener = bound(SOCK_STREAM);
		must(listen(listener, 1));
		printf("%ld\n", clock_whole_cost(do_connect, rounds));
	} else {
		errx(2, "usage: calls bind|connect PORT ROUNDS, or calls each PORT");
	}
	return 0;
}
