// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#include "common/clock.h"
#include "stream.h"

static int close_unless(bool is_good, int fd)
{
	int error = errno;

	if (is_good || fd < 0)
		return fd;
	close(fd);
	errno = error;
	return -1;
}

static bool keep_to(int fd, int family, const char *interface)
{
#if defined(SO_BINDTODEVICE)
	(void)family;
	return !setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, interface, strlen(interface));
#elif defined(IP_BOUND_IF)
	unsigned int index = if_nametoindex(interface);

	return index && !setsockopt(fd, family == AF_INET ? IPPROTO_IP : IPPROTO_IPV6,
				    family == AF_INET ? IP_BOUND_IF : IPV6_BOUND_IF, &index,
				    sizeof(index));
#else
	(void)fd, (void)family, (void)interface;
	return true;
#endif
}

int stream_socket(int family, const char *interface)
{
	int fd = socket(family, SOCK_STREAM, 0);

	return close_unless(fd >= 0 && !fcntl(fd, F_SETFL, O_NONBLOCK) &&
			    (!interface || keep_to(fd, family, interface)), fd);
}

int stream_accept(int listener)
{
	int fd = accept(listener, NULL, NULL);

	return close_unless(fd >= 0 && !fcntl(fd, F_SETFL, O_NONBLOCK), fd);
}

static bool stream_await(int fd, short events, uint64_t deadline)
{
	struct pollfd wanted = { .fd = fd, .events = events };
	int ready;

	do
		ready = poll(&wanted, 1, ms_until(deadline));
	while (ready < 0 && errno == EINTR);
	if (!ready)
		errno = ETIMEDOUT;
	return ready > 0;
}

static bool finish_connect(int fd, uint64_t deadline)
{
	socklen_t len = sizeof(int);
	int error;

	if (errno != EINPROGRESS || !stream_await(fd, POLLOUT, deadline) ||
	    getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &len))
		return false;
	errno = error;
	return !error;
}

int stream_connect(struct prefix address, uint16_t port, const char *interface, uint64_t deadline)
{
	struct sockaddr_storage name;
	socklen_t len = prefix_to_socket(address, port, &name);
	int fd = stream_socket(name.ss_family, interface);

	return close_unless(fd >= 0 && (!connect(fd, (struct sockaddr *)&name, len) ||
					finish_connect(fd, deadline)), fd);
}

ssize_t stream_read(int fd, void *buffer, size_t size, uint64_t deadline)
{
	size_t done = 0;

	while (done < size) {
		ssize_t len = read(fd, (char *)buffer + done, size - done);

		if (!len)
			break;
		if (len > 0)
			done += len;
		else if (errno != EAGAIN || !stream_await(fd, POLLIN, deadline))
			return -1;
	}
	return (ssize_t)done;
}

bool stream_write(int fd, struct bytes data, uint64_t deadline)
{
	while (data.len) {
		ssize_t len = send(fd, data.data, data.len, MSG_NOSIGNAL);

		if (len >= 0)
			bytes_take(&data, len);
		else if (errno != EAGAIN || !stream_await(fd, POLLOUT, deadline))
			return false;
	}
	return true;
}

void stream_reset(int fd)
{
	const struct linger at_once = { .l_onoff = 1 };

	setsockopt(fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
	close(fd);
}
