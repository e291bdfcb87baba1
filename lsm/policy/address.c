// SPDX-License-Identifier: GPL-2.0-only
/* Between places, sockets and prefixes. */

#include <net/inet_sock.h>

#include "address.h"

void netauth_place_local(struct netauth_place *place, const struct sock *sk)
{
	if (sk->sk_family == AF_INET6)
		place->address = sk->sk_v6_rcv_saddr;
	else
		ipv6_addr_set_v4mapped(sk->sk_rcv_saddr, &place->address);
	place->port = READ_ONCE(sk->sk_num);
}

void netauth_place_remote(struct netauth_place *place, const struct sock *sk)
{
	if (sk->sk_family == AF_INET6)
		place->address = sk->sk_v6_daddr;
	else
		ipv6_addr_set_v4mapped(sk->sk_daddr, &place->address);
	place->port = ntohs(sk->sk_dport);
}

/* Returns the length. */
int netauth_place_write(const struct netauth_place *place, struct sockaddr_storage *name)
{
	struct sockaddr_in6 *six = (struct sockaddr_in6 *)name;
	struct sockaddr_in *four = (struct sockaddr_in *)name;

	memset(name, 0, sizeof(*name));
	if (ipv6_addr_v4mapped(&place->address)) {
		four->sin_family = AF_INET;
		four->sin_addr.s_addr = place->address.s6_addr32[3];
		four->sin_port = htons(place->port);
		return sizeof(*four);
	}
	six->sin6_family = AF_INET6;
	six->sin6_addr = place->address;
	six->sin6_port = htons(place->port);
	return sizeof(*six);
}

bool netauth_address_is_loopback(const struct in6_addr *address)
{
	return ipv6_addr_loopback(address) || ipv6_addr_v4mapped_loopback(address);
}

/* False if the prefix is too long, or the address has a bit beyond it. */
bool netauth_range_init(struct netauth_range *range, const u8 *address, unsigned int prefix_len)
{
	u128 rest = prefix_len < 128 ? ~(u128)0 >> prefix_len : 0;

	range->first = netauth_address_number(address);
	range->last = range->first | rest;
	return prefix_len <= 128 && !(range->first & rest);
}
