// SPDX-License-Identifier: LGPL-2.1-or-later
#include <arpa/inet.h>
#include <fcntl.h>
#include <netauth.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device.h"
#include "endpoint.h"
#include "identity.h"
#include "metadata.h"

static const struct meaning of_connect[] = {
	{ EACCES, "this host's policy does not let this user and program authenticate there; "
		  "root can ask 'netauth why'" },
	{ ENETDOWN, "the tunnel is missing or down; see 'netauth status'" },
	{ EHOSTUNREACH, "the address is neither an enrolled host in the tunnel nor a loopback "
			"service; see 'netauth status'" },
	{ ECONNREFUSED, "nothing serves that port to this host" },
	{ ECONNRESET, "the server hung up before the handshake; it may not know this host" },
	{ EKEYREJECTED, "the server refuses this user; its audit log says why" },
	{ EPROTO, "the server does not speak this version of netAuth" },
	{ ETIMEDOUT, "the server did not answer in time" },
	{ }
};

/* Takes over @identity. */
static int socket_with(struct identity *identity, int family, int flags)
{
	struct netauth_socket request = { flags | NETAUTH_SOCKET_CLIENT, family, 0, 0 };
	int ret = ncr_key_locate(identity->ncr, identity->key, &request.key);

	request.ncr_fd = ret;
	if (ret < 0)
		failure_set("cannot load the netAuth key: %s", ncr_error());
	else
		ret = device_call(NETAUTH_IOC_SOCKET, &request, "connect", NULL);
	if (ret < 0)
		identity_free(identity);
	else
		identity_keep(identity);
	return ret;
}

int netauth_socket(int family, int flags)
{
	struct identity *identity;
	int ret;

	if (flags & ~(NETAUTH_CLOEXEC | NETAUTH_NONBLOCK))
		return failure(EINVAL, "cannot connect: a flag is unknown");
	identity = identity_take();
	ret = identity ? socket_with(identity, family, flags) : -ENOKEY;
	/* The program may have closed the descriptor that held the key. */
	return ret >= 0 ? ret : identity_load(&identity) ?: socket_with(identity, family, flags);
}

static int connect_failed(int error)
{
	/* The user may have a newer key by now, in another store. */
	if (error == EKEYREJECTED)
		identity_keep(NULL);
	return failure_explain(error, "connect", of_connect);
}

int connect_by_user(const struct sockaddr *address, socklen_t len, int flags)
{
	int ret, fd;

	if (!address || len < sizeof(address->sa_family))
		return failure(EINVAL, "cannot connect: the address is missing");
	fd = netauth_socket(address->sa_family, flags);
	if (fd < 0 || !connect(fd, address, len) ||
	    (errno == EINPROGRESS && (flags & NETAUTH_NONBLOCK)))
		return fd;
	ret = connect_failed(errno);
	close(fd);
	return ret;
}

int netauth_connected(int connection)
{
	struct pollfd state = { .fd = connection, .events = POLLOUT };
	socklen_t len = sizeof(int);
	int error = 0;

	if (poll(&state, 1, 0) < 0)
		return failure_errno("connect", NULL);
	if (!state.revents)
		return failure(EINPROGRESS, "the handshake has not ended");
	if (getsockopt(connection, SOL_SOCKET, SO_ERROR, &error, &len))
		return failure_errno("connect", NULL);
	/* SO_ERROR tells of a failure only once. */
	if (!error && (state.revents & POLLHUP))
		error = ENOTCONN;
	return error ? connect_failed(error) : 0;
}

/* Whether another address of the same host would do no better. */
static bool is_final(int result)
{
	return result >= 0 || result == -EKEYREJECTED || result == -EINTR;
}

static int connect_to(const char *host, int port, int flags)
{
	struct addrinfo *found;
	int fd = endpoint_resolve(host, port, &found);

	if (fd < 0)
		return fd;
	for (const struct addrinfo *each = found; each; each = each->ai_next) {
		fd = connect_by_user(each->ai_addr, each->ai_addrlen, flags);
		if (is_final(fd))
			break;
	}
	freeaddrinfo(found);
	return fd;
}

/* An enrolled host's name comes before the DNS, which anyone on the way can answer for. */
static int connect_by_name(const char *host, int port, int flags)
{
	struct metadata metadata = { 0 };
	struct in_addr numeric;
	char *addresses = NULL;
	int fd;

	if (!strchr(host, ':') && inet_pton(AF_INET, host, &numeric) != 1 &&
	    !metadata_read(&metadata))
		addresses = (char *)metadata_host(&metadata, METADATA_HOST, host);
	do
		fd = connect_to(strsep(&addresses, ",") ?: host, port, flags);
	while (addresses && !is_final(fd));
	free(metadata.data);
	return fd;
}

int netauth_connect(const char *host, const char *service, int flags)
{
	int ret, fd = metadata_port(service);

	if (fd >= 0)
		fd = connect_by_name(host, fd, flags & ~NETAUTH_NONBLOCK);
	if (fd < 0 || !(flags & NETAUTH_NONBLOCK) || !fcntl(fd, F_SETFL, O_NONBLOCK))
		return fd;
	ret = failure_errno("connect", NULL);
	close(fd);
	return ret;
}
