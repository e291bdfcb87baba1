// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The library without blocking, and with a pre-forked worker.
 *
 *	polling serve SERVICE		serves one connection
 *	polling connect ADDRESS PORT
 */
#include <errno.h>
#include <fcntl.h>
#include <netauth.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define expect(condition) do { \
	if (!(condition)) { \
		printf("line %d: %s\n", __LINE__, netauth_error()); \
		exit(1); \
	} \
} while (0)

static void await(int fd, short events)
{
	struct pollfd ready = { .fd = fd, .events = events };

	expect(poll(&ready, 1, -1) == 1);
}

static void work(int listener)
{
	int reservation, queue, connection;
	uid_t uid;

	await(listener, POLLIN);
	reservation = pre_accept(listener, &uid, 0);
	expect(reservation >= 0 && uid != getuid());
	queue = set_net_user(listener, reservation, NETAUTH_NONBLOCK);
	expect(queue >= 0 && uid == getuid());
	expect(fcntl(listener, F_GETFD) < 0 && fcntl(reservation, F_GETFD) < 0);
	await(queue, POLLIN);
	connection = accept_by_user(queue, NETAUTH_CLOEXEC);
	expect(connection >= 0 && fcntl(connection, F_GETFD) == FD_CLOEXEC);
	expect(accept_by_user(queue, 0) == -EAGAIN);
	dprintf(connection, "%u\n", getuid());
}

static int serve(const char *service)
{
	int status, listener = netauth_listen(NULL, service, NETAUTH_NONBLOCK);

	expect(listener >= 0);
	expect(netauth_listen(NULL, service, 1 << 2) == -EINVAL);
	expect(pre_accept(listener, NULL, 0) == -EAGAIN);
	dprintf(STDOUT_FILENO, "ready\n");
	if (!fork()) {
		work(listener);
		return 0;
	}
	return wait(&status) < 0 || status;
}

static int visit(const char *address, const char *port)
{
	char reply[32] = "";
	struct addrinfo *to;
	int connection, ret;

	expect(!getaddrinfo(address, port, NULL, &to));
	connection = connect_by_user(to->ai_addr, to->ai_addrlen, NETAUTH_NONBLOCK);
	expect(connection >= 0 && (fcntl(connection, F_GETFL) & O_NONBLOCK));
	await(connection, POLLOUT);
	ret = netauth_connected(connection);
	if (ret) {
		printf("%s, then %s\n", strerrorname_np(-ret),
		       strerrorname_np(-netauth_connected(connection)));
		return 1;
	}
	await(connection, POLLIN);
	expect(read(connection, reply, sizeof(reply) - 1) > 0);
	printf("%s", reply);
	return 0;
}

int main(int argc, char **argv)
{
	expect(argc == 3 || argc == 4);
	return argc == 3 ? serve(argv[2]) : visit(argv[2], argv[3]);
}
