/* SPDX-License-Identifier: GPL-2.0-only */
/* Every address is 16 bytes here, so that no rule can be avoided by spelling. */
#ifndef _NETAUTH_ADDRESS_H
#define _NETAUTH_ADDRESS_H

#include <linux/unaligned.h>
#include <net/ipv6.h>

enum netauth_address_use { NETAUTH_TO_BIND, NETAUTH_TO_CONNECT, NETAUTH_TO_SEND };

struct netauth_place {
	struct in6_addr address;
	u16 port;
};

/* The addresses of a prefix, as numbers. */
struct netauth_range {
	u128 first, last;
};

int netauth_place_parse(struct netauth_place *place, const struct sock *sk,
			const struct sockaddr *name, int len, enum netauth_address_use use);
void netauth_place_local(struct netauth_place *place, const struct sock *sk);
void netauth_place_remote(struct netauth_place *place, const struct sock *sk);
int netauth_place_write(const struct netauth_place *place, struct sockaddr_storage *name);
bool netauth_address_is_loopback(const struct in6_addr *address);
bool netauth_range_init(struct netauth_range *range, const u8 *address, unsigned int prefix_len);

static inline u128 netauth_address_number(const u8 *address)
{
	return (u128)get_unaligned_be64(address) << 64 | get_unaligned_be64(address + 8);
}

#endif /* _NETAUTH_ADDRESS_H */
