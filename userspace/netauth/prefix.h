/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Addresses and networks, in the kernel's form: IPv4 is ::ffff:a.b.c.d, and 96 bits longer. */
#ifndef NETAUTH_PREFIX_H
#define NETAUTH_PREFIX_H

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
/* Without the bits beyond its length. */
struct prefix prefix_network(struct prefix prefix);
bool prefix_contains(struct prefix outer, struct prefix inner);

/* A single address has no length. */
const char *prefix_text(struct prefix prefix);
const char *prefixes_text(struct prefixes prefixes);

#endif /* NETAUTH_PREFIX_H */
