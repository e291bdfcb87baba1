/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_ROUTE_H
#define _NETAUTH_ROUTE_H

#include "policy/policy.h"

enum netauth_side { NETAUTH_CLIENT, NETAUTH_SERVER };

/* A connection's two ends, by side, as this host's own socket and policy have them. */
struct netauth_route {
	struct netauth_place place[2];
	u8 host[2][NETAUTH_KEY_SIZE];
};

/* Under RCU or the namespace's lock. @policy may be NULL. */
int netauth_route_tunnel(const struct netauth_ruleset *policy, struct net *net);
int netauth_route_interface(const struct netauth_ruleset *policy, struct net *net,
			    const struct in6_addr *peer, u16 service_port);
int netauth_route_read(struct netauth_route *route, const struct netauth_ruleset *policy,
		       struct sock *sk, enum netauth_side side);
bool netauth_route_holds(const struct netauth_route *route, const struct netauth_ruleset *policy,
			 enum netauth_side side);

static inline u16 netauth_route_service(const struct netauth_route *route)
{
	return route->place[NETAUTH_SERVER].port;
}

#endif /* _NETAUTH_ROUTE_H */
