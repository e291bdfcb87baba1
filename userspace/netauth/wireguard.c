// SPDX-License-Identifier: GPL-2.0-or-later
#include <net/if.h>

#include "common/report.h"
#include "process.h"
#include "wireguard.h"

/* wg's "dump" would do in one call, but it shows the private key. */
struct wireguard wireguard_read(const char *interface)
{
	struct wireguard wireguard = { 0 };
	char *key, *rest, *line;

	if (!*interface)
		return (struct wireguard){ .problem = "the policy names no tunnel" };
	if (!if_nametoindex(interface))
		return (struct wireguard){
			.problem = xformat("there is no interface %s", interface)
		};
	key = RUN("wg", "show", interface, "public-key");
	rest = key ? RUN("wg", "show", interface, "allowed-ips") : NULL;
	if (!rest || !key_parse(key, &wireguard.key))
		return (struct wireguard){
			.problem = xformat("%s is not a WireGuard interface with a key", interface)
		};
	while ((line = strtok_r(rest, "\n", &rest))) {
		struct host peer = { 0 };

		if (!key_parse(strsep(&line, "\t"), &peer.key))
			continue;
		if (!line || !prefixes_parse(line, &peer.addresses))
			peer.addresses.count = 0;
		list_add(wireguard.peers, peer);
	}
	return wireguard;
}

/* WireGuard gives an address to the peer with the longest prefix that holds it. */
static bool vouches_for(const struct wireguard *wireguard, const struct key *key,
			struct prefix address)
{
	int own = -1, others = -1;

	for_each(peer, wireguard->peers) {
		bool is_own = key_equal(&peer->key, key);
		int *longest = is_own ? &own : &others;

		for_each(allowed, peer->addresses)
			if (allowed->len > *longest &&
			    (prefix_contains(*allowed, address) ||
			     (!is_own && prefix_contains(address, *allowed))))
				*longest = allowed->len;
	}
	return own > others;
}

bool wireguard_vouches(const struct wireguard *wireguard, const struct host *host)
{
	for_each(address, host->addresses)
		if (!vouches_for(wireguard, &host->key, *address))
			return false;
	return true;
}

bool wireguard_add_peer(const char *interface, const struct host *host)
{
	/* Without an endpoint, the list ends early. */
	return RUN("wg", "set", interface, "peer", key_text(&host->key), "allowed-ips",
		   prefixes_text(host->addresses), host->endpoint ? "endpoint" : NULL,
		   host->endpoint);
}

bool wireguard_remove_peer(const char *interface, const struct host *host)
{
	return RUN("wg", "set", interface, "peer", key_text(&host->key), "remove");
}

/* A slip in a host's line does not cut it off: whoever mends it may be connected from there. */
static bool is_enrolled(const struct enrolled *enrolled, const struct key *key)
{
	for_each(host, enrolled->hosts)
		if (key_equal(&host->key, key))
			return true;
	for_each(bad, enrolled->bad_lines)
		if (bad->text && strstr(bad->text, key_text(key)))
			return true;
	return false;
}

bool wireguard_prune(const struct enrolled *enrolled, const struct wireguard *wireguard)
{
	bool ok = true;

	for_each(peer, wireguard->peers) {
		if (is_enrolled(enrolled, &peer->key))
			continue;
		if (wireguard_remove_peer(enrolled->interface, peer))
			note("%s is not enrolled, and is no longer a peer of %s",
			     key_text(&peer->key), enrolled->interface);
		else
			ok = false;
	}
	return ok;
}

void wireguard_delete(const char *interface)
{
	if (if_nametoindex(interface) && !RUN("ip", "link", "delete", "dev", interface))
		die(STATUS_SYSTEM, "cannot delete the interface %s", interface);
}

void wireguard_set_up(const struct enrolled *enrolled, const char *key_file)
{
	const char *interface = enrolled->interface;
	bool ok = (if_nametoindex(interface) ||
		   RUN("ip", "link", "add", "name", interface, "type", "wireguard")) &&
		  RUN("wg", "set", interface, "private-key", key_file, "listen-port",
		      xformat("%u", enrolled->port)) &&
		  RUN("ip", "link", "set", "dev", interface, "up");

	for_each(address, enrolled->addresses)
		ok = ok && RUN("ip", "address", "replace", prefix_text(*address), "dev", interface);
	if (!ok)
		die(STATUS_SYSTEM, "cannot set up the interface %s", interface);
	for_each(host, enrolled->hosts)
		if (!wireguard_add_peer(interface, host))
			note("%s is not a peer yet; run 'netauth tunnel' again later", host->name);
}
