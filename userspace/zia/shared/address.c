// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>

#include "address.h"
#include "common/options.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:%"

static bool parse_ip(struct address *address, const char *text)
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

	memcpy(address->host, host, len);
	snprintf(address->port, sizeof(address->port), "%u", (uint16_t)port);
	return true;
}

bool address_parse(struct address *address, const char *text)
{
	const char near[] = BLUETOOTH_WORD "/-";
	uint32_t loss = 0;

	memset(address, 0, sizeof(*address));
	if (!strcasecmp(text, FIDO2_WORD))
		address->kind = ADDRESS_FIDO2;
	else if (!strcasecmp(text, BLUETOOTH_WORD) ||
		 (!strncasecmp(text, near, strlen(near)) && parse_number(text + strlen(near), &loss) &&
		  loss && loss <= INT8_MAX))
		address->kind = ADDRESS_BLUETOOTH;
	address->near_dbm = -(int)loss;
	return address->kind != ADDRESS_IP || parse_ip(address, text);
}

bool set_hop_limit(int fd, int family)
{
	const int hops = HOP_LIMIT;

	/* An IPv6 socket uses the IPv4 option for a mapped address. */
	if (family == AF_INET6 && setsockopt(fd, SOL_IPV6, IPV6_UNICAST_HOPS, &hops, sizeof(hops)))
		return false;
	return !setsockopt(fd, SOL_IP, IP_TTL, &hops, sizeof(hops));
}

int address_connect_to(const struct sockaddr *to, socklen_t len, const char **why)
{
	int fd = socket(to->sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd >= 0 && set_hop_limit(fd, to->sa_family) && !connect(fd, to, len))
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
		fd = address_connect_to(at->ai_addr, at->ai_addrlen, why);
	freeaddrinfo(all);
	return fd;
}
