// SPDX-License-Identifier: GPL-2.0-only
/* Which host an address belongs to, and whether a connection really goes through the tunnel. */

#include <linux/netdevice.h>
#include <net/rtnetlink.h>
#include <net/sock.h>

#include "route.h"

/* The interface's index. It is found by name each time, so it may be made anew. */
int netauth_route_tunnel(const struct netauth_ruleset *policy, struct net *net)
{
	const struct net_device *dev;

	if (!policy)
		return -ENOPKG;
	guard(rcu)();
	dev = dev_get_by_name_rcu(net, policy->head.tunnel);
	if (!dev || !netif_running(dev) || !dev->rtnl_link_ops ||
	    strcmp(dev->rtnl_link_ops->kind, "wireguard"))
		return -ENETDOWN;
	return dev->ifindex;
}

/* NULL if the policy does not let that address take part in the service. */
static const u8 *host_key(const struct netauth_ruleset *policy, const struct in6_addr *address,
			  u16 service_port)
{
	const struct netauth_service *service;
	const struct netauth_peer *peer;

	if (netauth_address_is_loopback(address)) {
		service = netauth_policy_service(policy, service_port);
		return service && service->flags & NETAUTH_SERVICE_LOOPBACK ?
		       policy->head.host_key : NULL;
	}
	peer = netauth_policy_peer(policy, address);
	return peer ? peer->key : NULL;
}

/* The index of the only interface on which @peer may be spoken to. */
int netauth_route_interface(const struct netauth_ruleset *policy, struct net *net,
			    const struct in6_addr *peer, u16 service_port)
{
	if (!policy)
		return -ENOPKG;
	if (!host_key(policy, peer, service_port))
		return -EHOSTUNREACH;
	return netauth_address_is_loopback(peer) ? LOOPBACK_IFINDEX :
						   netauth_route_tunnel(policy, net);
}

/* Binding to the tunnel does not keep a socket from this host's own address there. */
static bool leaves_by(struct sock *sk, int ifindex)
{
	const struct dst_entry *dst;

	guard(rcu)();
	dst = __sk_dst_get(sk);
	return dst && READ_ONCE(dst->dev)->ifindex == ifindex;
}

/* The places are read even if it fails. */
int netauth_route_read(struct netauth_route *route, const struct netauth_ruleset *policy,
		       struct sock *sk, enum netauth_side side)
{
	const struct in6_addr *peer = &route->place[!side].address;
	int ifindex;

	netauth_place_local(&route->place[side], sk);
	netauth_place_remote(&route->place[!side], sk);
	ifindex = netauth_route_interface(policy, sock_net(sk), peer, netauth_route_service(route));
	if (ifindex < 0)
		return ifindex;
	if (READ_ONCE(sk->sk_bound_dev_if) != ifindex ||
	    (side == NETAUTH_CLIENT && !leaves_by(sk, ifindex)))
		return -EHOSTUNREACH;
	memcpy(route->host[side], policy->head.host_key, NETAUTH_KEY_SIZE);
	memcpy(route->host[!side], host_key(policy, peer, netauth_route_service(route)),
	       NETAUTH_KEY_SIZE);
	return 0;
}

/* Whether a later policy still has the same host at the far end. */
bool netauth_route_holds(const struct netauth_route *route, const struct netauth_ruleset *policy,
			 enum netauth_side side)
{
	const struct in6_addr *peer = &route->place[!side].address;
	const u8 *key = policy ? host_key(policy, peer, netauth_route_service(route)) : NULL;

	return key && (netauth_address_is_loopback(peer) ||
		       !memcmp(key, route->host[!side], NETAUTH_KEY_SIZE));
}
