// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>

#include "address.h"
#include "common/options.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:%"

bool address_parse(struct address *address, const char *text)
{
	bool bracketed = *text == '[';
	const char *host = text + bracketed, *colon = strchr(host, ':'), *rest;
	size_t len = strspn(host, HOST_CHARACTERS);
	uint32_t port = TOKEN_PORT;

	if (!bracketed && colon && colon == strrchr(host, ':') && colon < host + len)
		len = colon - host;
	rest = host + len;
	if (!len || len >= sizeof(address->host) || (bracketed && *rest++ != ']'))
		return false;
	if (*rest && (*rest != ':' || !parse_number(rest + 1, &port) || !port || port > UINT16_MAX))
		return false;

	memset(address, 0, sizeof(*address));
	memcpy(address->host, host, len);
	snprintf(address->port, sizeof(address->port), "%u", (uint16_t)port);
	return true;
}

bool set_hop_limit(int fd, int family)
{
	const int hops = HOP_LIMIT;

	/* An IPv6 socket uses the IPv4 option for a mapped address. */
	if (family == AF_INET6 && setsockopt(fd, SOL_IPV6, IPV6_UNICAST_HOPS, &hops, sizeof(hops)))
		return false;
	return !setsockopt(fd, SOL_IP, IP_TTL, &hops, sizeof(hops));
}

static int connect_to(const struct addrinfo *to, const char **why)
{
	int fd = socket(to->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd >= 0 && set_hop_limit(fd, to->ai_family) &&
	    !connect(fd, to->ai_addr, to->ai_addrlen))
		return fd;
	*why = strerror(errno);
	if (fd >= 0)
		close(fd);
	return -1;
}

int address_connect(const struct address *address, unsigned int turn, const char **why)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV };
	struct addrinfo *all, *at;
	int fd = -1, err = getaddrinfo(address->host, address->port, &hints, &all);
	unsigned int count = 1;

	if (err) {
		*why = gai_strerror(err);
		return -1;
	}
	for (at = all; at->ai_next; at = at->ai_next)
		count++;
	at = all;
	for (turn %= count; turn; turn--)
		at = at->ai_next ?: all;
	for (; count && fd < 0; count--, at = at->ai_next ?: all)
		fd = connect_to(at, why);
	freeaddrinfo(all);
	return fd;
}
