/* SPDX-License-Identifier: GPL-2.0-only */
/* Every address is 16 bytes here, so that no rule can be avoided by spelling. */
#ifndef _NETAUTH_ADDRESS_H
#define _NETAUTH_ADDRESS_H

#include <linux/unaligned.h>
#include <net/ipv6.h>
#include <net/sock.h>

enum netauth_address_use { NETAUTH_TO_BIND, NETAUTH_TO_CONNECT, NETAUTH_TO_SEND };

struct netauth_place {
	struct in6_addr address;
	u16 port;
};

/* The addresses of a prefix, as numbers. */
struct netauth_range {
	u128 first, last;
};

void netauth_place_local(struct netauth_place *place, const struct sock *sk);
void netauth_place_remote(struct netauth_place *place, const struct sock *sk);
int netauth_place_write(const struct netauth_place *place, struct sockaddr_storage *name);
bool netauth_address_is_loopback(const struct in6_addr *address);
bool netauth_range_init(struct netauth_range *range, const u8 *address, unsigned int prefix_len);

static inline u128 netauth_address_number(const u8 *address)
{
	return (u128)get_unaligned_be64(address) << 64 | get_unaligned_be64(address + 8);
}

/* The one parser of socket addresses. Returns 1 if @name means no address to this use of @sk. */
static __always_inline int netauth_place_parse(struct netauth_place *place, const struct sock *sk,
					       const struct sockaddr *name, int len,
					       enum netauth_address_use use)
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

/* Negative if @name is too short. Every form that the parser knows has it in the same place. */
static inline int netauth_port_of(const struct sockaddr *name, int len)
{
	const struct sockaddr_in *four = (const struct sockaddr_in *)name;

	static_assert(offsetof(struct sockaddr_in, sin_port) ==
		      offsetof(struct sockaddr_in6, sin6_port));
	return len < (int)sizeof(*four) ? -EINVAL : ntohs(four->sin_port);
}

#endif /* _NETAUTH_ADDRESS_H */
