// SPDX-License-Identifier: GPL-2.0-only
/* The one parser of socket addresses. */

#include <net/inet_sock.h>

#include "address.h"

/* Returns 1 if @name means no address at all to this use of @sk. */
int netauth_place_parse(struct netauth_place *place, const struct sock *sk,
			const struct sockaddr *name, int len, enum netauth_address_use use)
{
	const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)name;
	const struct sockaddr_in *four = (const struct sockaddr_in *)name;

	if (len < (int)sizeof(name->sa_family))
		return -EINVAL;
	switch (name->sa_family) {
	case AF_UNSPEC:
		/* IPv4 binds and sends to it as if it were AF_INET. */
		if (use == NETAUTH_TO_CONNECT ||
		    (use == NETAUTH_TO_SEND && sk->sk_family == AF_INET6))
			return 1;
		fallthrough;
	case AF_INET:
		if (len < sizeof(*four))
			return -EINVAL;
		ipv6_addr_set_v4mapped(four->sin_addr.s_addr, &place->address);
		place->port = ntohs(four->sin_port);
		return 0;
	case AF_INET6:
		if (len < SIN6_LEN_RFC2133)
			return -EINVAL;
		place->address = six->sin6_addr;
		place->port = ntohs(six->sin6_port);
		return 0;
	default:
		return -EAFNOSUPPORT;
	}
}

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
