/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The way through the tunnel to one service, found with no privilege. */
#ifndef NETAUTH_ROUTE_H
#define NETAUTH_ROUTE_H

#include <net/if.h>

#include "netauth/client/transport.h"
#include "netauth/members/enrolled.h"

struct route {
	struct prefix client, server;
	struct key client_host, server_host;
	uint16_t port;
	char interface[IF_NAMESIZE];
};

/* @host is an enrolled host's name or address. Returns zero or -1. */
int route_find(struct route *route, const struct enrolled *known, const char *host,
	       struct refusal *refusal);

#endif /* NETAUTH_ROUTE_H */
