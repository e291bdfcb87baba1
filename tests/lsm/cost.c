// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints the least time that each of some system calls takes, for the instruction clock. */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 50

static struct sockaddr_in loopback;
static int listener, datagrams, zero, stream[2], local[2];
static char byte;

static int must(long result)
{
	if (result < 0)
		err(1, "a call failed");
	return (int)result;
}

static const struct sockaddr *at(int port)
{
	loopback.sin_family = AF_INET;
	loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	loopback.sin_port = htons(port);
	return (const struct sockaddr *)&loopback;
}

static int bound(int type, int port)
{
	int fd = must(socket(AF_INET, type, 0));

	must(bind(fd, at(port), sizeof(loopback)));
	return fd;
}

static void open_stream(int ends[2])
{
	static const struct linger abrupt = { .l_onoff = 1 };

	ends[0] = must(socket(AF_INET, SOCK_STREAM, 0));
	must(connect(ends[0], at(7101), sizeof(loopback)));
	ends[1] = must(accept(listener, NULL, NULL));
	must(setsockopt(ends[0], SOL_SOCKET, SO_LINGER, &abrupt, sizeof(abrupt)));
}

static void pass_byte(const int ends[2])
{
	must(send(ends[0], &byte, 1, 0));
	must(recv(ends[1], &byte, 1, 0));
}

static void do_bind(void)
{
	close(bound(SOCK_STREAM, 7100));
}

static void do_connect(void)
{
	int ends[2];

	open_stream(ends);
	close(ends[0]);
	close(ends[1]);
}

static void do_tcp(void)
{
	pass_byte(stream);
}

static void do_unix(void)
{
	pass_byte(local);
}

static void do_udp(void)
{
	must(sendto(datagrams, &byte, 1, 0, at(7102), sizeof(loopback)));
	must(recv(datagrams, &byte, 1, 0));
}

static void do_read(void)
{
	must(read(zero, &byte, 1));
}

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

static void measure(const char *name, void (*work)(void))
{
	long least = LONG_MAX;

	for (int i = 0; i < ROUNDS; i++) {
		long start = now(), took;

		work();
		took = now() - start;
		least = took < least ? took : least;
	}
	printf("%s %ld\n", name, least);
}

int main(void)
{
	listener = bound(SOCK_STREAM, 7101);
	must(listen(listener, 1));
	datagrams = bound(SOCK_DGRAM, 7102);
	zero = must(open("/dev/zero", O_RDONLY));
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, local));
	open_stream(stream);

	measure("bind", do_bind);
	measure("connect", do_connect);
	measure("tcp", do_tcp);
	measure("udp", do_udp);
	measure("unix", do_unix);
	measure("read", do_read);
	return 0;
}
