// SPDX-License-Identifier: GPL-2.0-or-later
#include <arpa/inet.h>
#include <netinet/in.h>

#include "common/options.h"
#include "prefix.h"

static const struct prefix ipv4 = { { [10] = 0xff, [11] = 0xff }, 96 };

bool prefix_parse(const char *text, struct prefix *prefix)
{
	const char *slash = text + strcspn(text, "/");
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

struct prefix prefix_of_socket(const struct sockaddr *socket)
{
	struct prefix prefix = prefix_of_address(ipv4.address);

	if (socket->sa_family == AF_INET6)
		return prefix_of_address(((const struct sockaddr_in6 *)socket)->sin6_addr.s6_addr);
	memcpy(prefix.address + ipv4.len / 8, &((const struct sockaddr_in *)socket)->sin_addr,
	       sizeof(struct in_addr));
	return prefix;
}

socklen_t prefix_to_socket(struct prefix prefix, uint16_t port, struct sockaddr_storage *socket)
{
	struct sockaddr_in6 v6 = { .sin6_family = AF_INET6, .sin6_port = htons(port) };
	struct sockaddr_in v4 = { .sin_family = AF_INET, .sin_port = htons(port) };

	if (prefix_contains(ipv4, prefix)) {
		memcpy(&v4.sin_addr, prefix.address + ipv4.len / 8, sizeof(v4.sin_addr));
		memcpy(socket, &v4, sizeof(v4));
		return sizeof(v4);
	}
	memcpy(&v6.sin6_addr, prefix.address, sizeof(v6.sin6_addr));
	memcpy(socket, &v6, sizeof(v6));
	return sizeof(v6);
}

struct prefix prefix_network(struct prefix prefix)
{
	for (unsigned int bit = prefix.len; bit < 128; bit++)
		prefix.address[bit / 8] &= ~(0x80 >> bit % 8);
	return prefix;
}

int prefix_order(struct prefix a, struct prefix b)
{
	unsigned int len = a.len < b.len ? a.len : b.len, mask = 0xff00 >> len % 8 & 0xff;

	return memcmp(a.address, b.address, len / 8) ?:
	       mask ? (int)(a.address[len / 8] & mask) - (int)(b.address[len / 8] & mask) : 0;
}

bool prefix_contains(struct prefix outer, struct prefix inner)
{
	return inner.len >= outer.len && !prefix_order(outer, inner);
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
