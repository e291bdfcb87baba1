// SPDX-License-Identifier: GPL-2.0-or-later
#include <arpa/inet.h>

#include "common/options.h"
#include "prefix.h"

static const struct prefix ipv4 = { { [10] = 0xff, [11] = 0xff }, 96 };

bool prefix_parse(const char *text, struct prefix *prefix)
{
	const char *slash = strchrnul(text, '/');
	int brackets = *text == '[' && slash[-1] == ']';
	const char *address = xformat("%.*s", (int)(slash - text) - 2 * brackets, text + brackets);
	uint32_t len = 0;

	*prefix = ipv4;
	if (inet_pton(AF_INET, address, prefix->address + ipv4.len / 8) != 1) {
		prefix->len = 0;
		if (inet_pton(AF_INET6, address, prefix->address) != 1)
			return false;
	}
	if (*slash && (!parse_number(slash + 1, &len) || len > 128U - prefix->len))
		return false;
	prefix->len = *slash ? prefix->len + len : 128;
	return true;
}

bool prefixes_parse(const char *text, struct prefixes *prefixes)
{
	char *rest = xformat("%s", text), *word;
	struct prefix prefix;

	while ((word = strtok_r(rest, ", \t", &rest))) {
		if (!prefix_parse(word, &prefix))
			return false;
		list_add(*prefixes, prefix);
	}
	return prefixes->count;
}

struct prefix prefix_of_address(const uint8_t address[16])
{
	struct prefix prefix = { .len = 128 };

	memcpy(prefix.address, address, sizeof(prefix.address));
	return prefix;
}

struct prefix prefix_network(struct prefix prefix)
{
	for (unsigned int bit = prefix.len; bit < 128; bit++)
		prefix.address[bit / 8] &= ~(0x80 >> bit % 8);
	return prefix;
}

bool prefix_contains(struct prefix outer, struct prefix inner)
{
	if (inner.len < outer.len)
		return false;
	for (unsigned int bit = 0; bit < outer.len; bit++)
		if ((outer.address[bit / 8] ^ inner.address[bit / 8]) & 0x80 >> bit % 8)
			return false;
	return true;
}

const char *prefix_text(struct prefix prefix)
{
	int skipped = prefix_contains(ipv4, prefix) ? ipv4.len : 0;
	char text[INET6_ADDRSTRLEN];

	inet_ntop(skipped ? AF_INET : AF_INET6, prefix.address + skipped / 8, text, sizeof(text));
	return prefix.len == 128 ? xformat("%s", text) :
				   xformat("%s/%d", text, prefix.len - skipped);
}

const char *prefixes_text(struct prefixes prefixes)
{
	const char *text = "";

	for_each(prefix, prefixes)
		text = xformat("%s%s%s", text, *text ? "," : "", prefix_text(*prefix));
	return text;
}
