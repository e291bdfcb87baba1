/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Socket addresses, from names and back. */
#ifndef NETAUTH_ENDPOINT_H
#define NETAUTH_ENDPOINT_H

#include <netdb.h>
#include <netinet/in.h>

union endpoint {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/* @host may be in brackets. The result is for freeaddrinfo(). */
int endpoint_resolve(const char *host, int port, struct addrinfo **found);

static inline int endpoint_port(const union endpoint *endpoint)
{
	return ntohs(endpoint->any.sa_family == AF_INET ? endpoint->v4.sin_port :
							  endpoint->v6.sin6_port);
}

#endif /* NETAUTH_ENDPOINT_H */
