// SPDX-License-Identifier: LGPL-2.1-or-later
#include <netauth.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "endpoint.h"
#include "metadata.h"

#define ASK_WHY "; root can ask 'netauth why'"

static const struct meaning of_listen[] = {
	{ EACCES, "the policy does not let this user and program serve there, or the port is "
		  "below 1024 and CAP_NET_BIND_SERVICE is missing" ASK_WHY },
	{ EADDRINUSE, "another program has that port" },
	{ EADDRNOTAVAIL, "the policy has no service on that port, or the address is not this "
			 "host's" },
	{ }
};

static const struct meaning of_pre_accept[] = {
	{ EACCES, "the policy does not let this user and program accept and change user" ASK_WHY },
	{ EPERM, "a worker cannot take further users" },
	{ }
};

static const struct meaning of_set_net_user[] = {
	{ EACCES, "the policy does not let this user and program change user" ASK_WHY },
	{ EPERM, "only the process that reserved, or its child, may, and only once" },
	{ EALREADY, "the reservation is used up" },
	{ EBUSY, "the process has several threads, or is traced" },
	{ EKEYREVOKED, "the user is no longer authenticated" },
	{ ESHUTDOWN, "the listener is closed" },
	{ }
};

static const struct meaning of_accept[] = {
	{ EACCES, "the queue is another user's" },
	{ ESHUTDOWN, "no more connections will come" },
	{ }
};

static int listen_at(const struct sockaddr *address, socklen_t len, int flags)
{
	struct netauth_socket request = {
		.flags = flags | NETAUTH_SOCKET_LISTENER,
		.family = address->sa_family,
	};
	int ret, fd = device_call(NETAUTH_IOC_SOCKET, &request, "listen", NULL);
	const int on = 1, off = 0;

	if (fd < 0)
		return fd;
	if (!setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) &&
	    (address->sa_family != AF_INET6 ||
	     !setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off))) &&
	    !bind(fd, address, len) && !listen(fd, SOMAXCONN))
		return fd;
	ret = failure_errno("listen", of_listen);
	close(fd);
	return ret;
}

int netauth_listen(const char *address, const char *service, int flags)
{
	struct addrinfo *found;
	int ret;

	if (flags & ~(NETAUTH_CLOEXEC | NETAUTH_NONBLOCK | NETAUTH_PER_CONNECTION))
		return failure(EINVAL, "cannot listen: a flag is unknown");
	if (!address) {
		ret = netauth_listen("::", service, flags);
		return ret == -EAFNOSUPPORT ? netauth_listen("0.0.0.0", service, flags) : ret;
	}
	ret = device_ready("listen") ?: metadata_port(service);
	if (ret >= 0)
		ret = endpoint_resolve(address, ret, &found);
	if (ret < 0)
		return ret;
	ret = listen_at(found->ai_addr, found->ai_addrlen, flags);
	freeaddrinfo(found);
	return ret;
}

int pre_accept(int listener, uid_t *uid, int flags)
{
	struct netauth_accept request = { .flags = flags };
	int fd = ioctl(listener, NETAUTH_IOC_PRE_ACCEPT, &request);

	if (fd < 0)
		return failure_errno("wait for a user", of_pre_accept);
	if (uid)
		*uid = request.uid;
	return fd;
}

int set_net_user(int listener, int reservation, int flags)
{
	struct netauth_accept request = { .flags = flags };
	union endpoint local = { .v6 = { 0 } };
	socklen_t len = sizeof(local);
	int ret;

	if (getsockname(listener, &local.any, &len))
		return failure_errno("change user", NULL);
	if (local.any.sa_family != AF_INET && local.any.sa_family != AF_INET6)
		return failure_explain(ENOTTY, "change user", NULL);
	/* An older module would leave the worker outside its file trees. */
	ret = device_is_current("change user");
	if (ret)
		return ret;
	ret = ioctl(reservation, NETAUTH_IOC_SET_NET_USER, &request);
	if (ret < 0)
		return failure_errno("change user", of_set_net_user);
	close(reservation);
	close(listener);
	return ret;
}

int accept_by_user(int queue, int flags)
{
	struct netauth_accept request = { .flags = flags };
	int fd = ioctl(queue, NETAUTH_IOC_ACCEPT, &request);

	return fd < 0 ? failure_errno("accept", of_accept) : fd;
}
