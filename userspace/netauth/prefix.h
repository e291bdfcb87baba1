/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Addresses and networks, in the kernel's form: IPv4 is ::ffff:a.b.c.d, and 96 bits longer. */
#ifndef NETAUTH_PREFIX_H
#define NETAUTH_PREFIX_H

#include <sys/socket.h>

#include "list.h"

struct prefix {
	uint8_t address[16];
	uint8_t len;
};

struct prefixes {
	struct prefix *at;
	size_t count;
};

/* Reads ADDRESS or ADDRESS/LENGTH. Bits beyond the length are kept. */
bool prefix_parse(const char *text, struct prefix *prefix);
/* Any number of them, with commas or spaces between. */
bool prefixes_parse(const char *text, struct prefixes *prefixes);

struct prefix prefix_of_address(const uint8_t address[16]);
/* The kernel's and a socket's forms of one address. The second returns the length. */
struct prefix prefix_of_socket(const struct sockaddr *socket);
socklen_t prefix_to_socket(struct prefix prefix, uint16_t port, struct sockaddr_storage *socket);
/* Without the bits beyond its length. */
struct prefix prefix_network(struct prefix prefix);
bool prefix_contains(struct prefix outer, struct prefix inner);
/* For sorting and searching. Zero if they overlap. */
int prefix_order(struct prefix a, struct prefix b);

/* A single address has no length. */
const char *prefix_text(struct prefix prefix);
const char *prefixes_text(struct prefixes prefixes);

#endif /* NETAUTH_PREFIX_H */
