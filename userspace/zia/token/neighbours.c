// SPDX-License-Identifier: GPL-2.0-or-later
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>

#include "common/memory.h"
#include "neighbours.h"

static struct ifaddrs *addresses;

/* Empty unless it is IPv4 or IPv6. */
static struct bytes raw_address(const struct sockaddr *address)
{
	const struct sockaddr_in6 *v6 = (const void *)address;
	const struct sockaddr_in *v4 = (const void *)address;

	if (address && address->sa_family == AF_INET)
		return bytes_of(&v4->sin_addr, sizeof(v4->sin_addr));
	if (address && address->sa_family == AF_INET6)
		return bytes_of(&v6->sin6_addr, sizeof(v6->sin6_addr));
	return bytes_of(NULL, 0);
}

/* An IPv4 address may have a label, as in eth0:1. */
static bool belongs_to(const struct ifaddrs *entry, const char *interface)
{
	return bytes_equal(bytes_of(entry->ifa_name, strcspn(entry->ifa_name, ":")),
			   bytes_of_string(interface));
}

static bool in_prefix(struct bytes address, struct bytes prefix, struct bytes mask)
{
	if (!address.len || prefix.len != address.len || mask.len != address.len)
		return false;
	for (size_t i = 0; i < address.len; i++)
		if ((address.data[i] ^ prefix.data[i]) & mask.data[i])
			return false;
	return true;
}

static bool is_link_local(struct bytes address)
{
	if (address.len == sizeof(struct in6_addr))
		return address.data[0] == 0xfe && (address.data[1] & 0xc0) == 0x80;
	return address.len && address.data[0] == 169 && address.data[1] == 254;
}

void neighbours_learn(void)
{
	struct ifaddrs *fresh;

	if (getifaddrs(&fresh))
		return;
	freeifaddrs(addresses);
	addresses = fresh;
}

bool is_neighbour(const struct sockaddr *address, const char *interface)
{
	struct bytes sender = raw_address(address);

	for (const struct ifaddrs *entry = addresses; entry; entry = entry->ifa_next) {
		struct bytes mask = raw_address(entry->ifa_netmask);

		if (!belongs_to(entry, interface))
			continue;
		if (in_prefix(sender, raw_address(entry->ifa_addr), mask))
			return true;
		if ((entry->ifa_flags & IFF_POINTOPOINT) &&
		    in_prefix(sender, raw_address(entry->ifa_dstaddr), mask))
			return true;
	}
	return is_link_local(sender);
}

const char *own_address(const char *interface)
{
	const struct sockaddr *best = NULL;

	neighbours_learn();
	/* The list has IPv4 first, and link-local addresses last. */
	for (const struct ifaddrs *entry = addresses; entry && !best; entry = entry->ifa_next)
		if (belongs_to(entry, interface) && raw_address(entry->ifa_addr).len)
			best = entry->ifa_addr;
	if (!best)
		return NULL;
	return xformat("%s%s",
		       inet_ntop(best->sa_family, raw_address(best).data, xalloc(INET6_ADDRSTRLEN),
					 INET6_ADDRSTRLEN),
		       best->sa_family == AF_INET6 &&
		       is_link_local(raw_address(best)) ? "%INTERFACE" : "");
}
