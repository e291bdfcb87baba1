// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Only WireGuard proves the server, so a connection that misses the tunnel could reach anyone.
 * A café's DHCP server can hand out the tunnel's address, or a route to it, but neither on an
 * interface that is point-to-point.
 */
#include <errno.h>
#include <ifaddrs.h>
#include <unistd.h>

#include "route.h"

/* Connecting a datagram socket sends nothing. */
static bool find_source(struct prefix server, struct prefix *source)
{
	struct sockaddr_storage name;
	socklen_t len = prefix_to_socket(server, 1, &name);
	int fd = socket(name.ss_family, SOCK_DGRAM, 0);
	bool ok = fd >= 0 && !connect(fd, (struct sockaddr *)&name, len) &&
		  !getsockname(fd, (struct sockaddr *)&name, &len);

	if (fd >= 0)
		close(fd);
	*source = prefix_of_socket((struct sockaddr *)&name);
	return ok;
}

static bool find_interface(struct route *route)
{
	unsigned int tunnels = 0, others = 0;
	struct ifaddrs *all;

	if (getifaddrs(&all))
		die_errno("cannot list the network interfaces");
	for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
		int family = each->ifa_addr ? each->ifa_addr->sa_family : AF_UNSPEC;

		if ((family != AF_INET && family != AF_INET6) ||
		    prefix_order(prefix_of_socket(each->ifa_addr), route->client))
			continue;
		++*(each->ifa_flags & IFF_POINTOPOINT ? &tunnels : &others);
		snprintf(route->interface, sizeof(route->interface), "%s", each->ifa_name);
	}
	freeifaddrs(all);
	return tunnels == 1 && !others;
}

static int route_to(struct route *route, const struct enrolled *known, const struct host *server,
		    struct prefix address, struct refusal *refusal)
{
	const struct host *client;

	route->server = address;
	if (!find_source(address, &route->client) || !find_interface(route))
		return refuse(refusal, STATUS_NOT_READY, "the way to %s does not lead through a "
			      "tunnel; bring WireGuard up, with that address in its AllowedIPs",
			      prefix_text(address));
	client = enrolled_host_at(known, route->client);
	if (!client)
		return refuse(refusal, STATUS_NOT_FOUND, "this host, %s, is not enrolled in %s or "
			      "its roster; see 'netauth enroll --host'", prefix_text(route->client),
			      known->path);
	if (has_expired(client->expires) || has_expired(server->expires))
		return refuse(refusal, STATUS_REFUSED, "the enrolment of %s has expired",
			      has_expired(client->expires) ? "this host" : server->name);
	route->client_host = client->key;
	route->server_host = server->key;
	return 0;
}

int route_find(struct route *route, const struct enrolled *known, const char *host,
	       struct refusal *refusal)
{
	struct prefix address;
	bool is_address = prefix_parse(host, &address) && address.len == 128;
	const struct host *server = is_address ? enrolled_host_at(known, address) :
						 enrolled_host_named(known, host);

	refuse(refusal, STATUS_NOT_FOUND, "'%s' is no host of %s or its roster; see 'netauth join' "
	       "and 'netauth enroll --host'", host, known->path);
	if (!server || is_address)
		return server ? route_to(route, known, server, address, refusal) : -1;
	for_each(each, server->addresses)
		if (each->len == 128 && !route_to(route, known, server, *each, refusal))
			return 0;
	return -1;
}
