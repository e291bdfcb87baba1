// SPDX-License-Identifier: GPL-2.0-or-later
#include <net/if.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/output.h"
#include "common/report.h"
#include "process.h"
#include "wireguard.h"

static int by_prefix(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct prefix));
}

static void add_peer_line(struct wireguard *wireguard, char *line)
{
	struct prefixes addresses = { 0 };
	struct host peer = { 0 };

	if (!key_parse(strsep(&line, "\t"), &peer.key))
		return;
	list_add(wireguard->peers, peer);
	if (!line || !prefixes_parse(line, &addresses))
		return;
	for_each(address, addresses) {
		list_add(wireguard->allowed,
			 (struct allowed){ prefix_network(*address), peer.key });
		wireguard->has_length[address->len] = true;
	}
}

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
	while ((line = strtok_r(rest, "\n", &rest)))
		add_peer_line(&wireguard, line);
	if (wireguard.allowed.count)
		qsort(wireguard.allowed.at, wireguard.allowed.count, sizeof(struct allowed),
		      by_prefix);
	return wireguard;
}

/* WireGuard gives an address to the peer with the longest prefix that holds it. */
static const struct allowed *find_holder(const struct wireguard *wireguard, struct prefix address)
{
	for (int len = address.len; wireguard->allowed.at && len >= 0; len--) {
		const struct allowed *found;

		if (!wireguard->has_length[len])
			continue;
		address.len = len;
		address = prefix_network(address);
		found = bsearch(&address, wireguard->allowed.at, wireguard->allowed.count,
				sizeof(*found), by_prefix);
		if (found)
			return found;
	}
	return NULL;
}

static bool vouches_for(const struct wireguard *wireguard, const struct key *key,
			struct prefix address)
{
	const struct allowed *at = find_holder(wireguard, address);
	const struct allowed *end = wireguard->allowed.at + wireguard->allowed.count;

	if (!at || !key_equal(&at->peer, key))
		return false;
	/* Another peer may have a part of a network. Such parts follow the holder. */
	for (at++; address.len < 128 && at < end && prefix_order(at->prefix, address) <= 0; at++)
		if (prefix_contains(address, at->prefix) && !key_equal(&at->peer, key))
			return false;
	return true;
}

bool wireguard_wants(const struct wireguard *wireguard, const struct host *host)
{
	return !key_equal(&host->key, &wireguard->key) && !has_expired(host->expires);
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

bool wireguard_add_missing(const struct enrolled *enrolled, const struct wireguard *wireguard)
{
	struct printed peers;
	FILE *out = print_begin(&peers);
	const char *text;
	bool ok;
	int fd;

	for_each(host, enrolled->hosts)
		if (wireguard_wants(wireguard, host) && !wireguard_vouches(wireguard, host))
			fprintf(out, "[Peer]\nPublicKey = %s\nAllowedIPs = %s\n",
				key_text(&host->key), prefixes_text(host->addresses));
	text = print_end(&peers);
	if (!*text)
		return true;
	fd = memfd_create("peers", 0);
	if (fd < 0 || !write_all(fd, bytes_of_string(text)))
		die_errno("cannot list the peers");
	ok = RUN("wg", "addconf", enrolled->interface, xformat("/proc/self/fd/%d", fd));
	close(fd);
	return ok;
}

void wireguard_set_endpoints(const struct enrolled *enrolled, const struct enrolled *before)
{
	char *line, *rest = NULL;

	if (enrolled->interface && if_nametoindex(enrolled->interface))
		rest = RUN("wg", "show", enrolled->interface, "endpoints");
	while (rest && (line = strtok_r(rest, "\n", &rest))) {
		const struct host *host = NULL, *old;
		struct key key;

		if (key_parse(strsep(&line, "\t"), &key))
			host = enrolled_host(enrolled, &key);
		if (!host || !host->endpoint)
			continue;
		old = before ? enrolled_host(before, &key) : NULL;
		if (line && strchr(line, ':') && old &&
		    !strcmp(old->endpoint ?: "", host->endpoint))
			continue;
		if (!RUN("wg", "set", enrolled->interface, "peer", key_text(&key), "endpoint",
			 host->endpoint))
			note("%s has no endpoint yet; run 'netauth tunnel' again later",
			     host->name);
	}
}

bool wireguard_remove_peer(const char *interface, const struct host *host)
{
	return RUN("wg", "set", interface, "peer", key_text(&host->key), "remove");
}

/* A slip in a host's line does not cut it off: whoever mends it may be connected from there. */
static bool is_enrolled(const struct enrolled *enrolled, const struct key *key)
{
	const struct host *host = enrolled_host(enrolled, key);

	if (host || enrolled_revokes_host(enrolled, key))
		return host && !has_expired(host->expires);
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
	struct wireguard wireguard;
	bool ok = (if_nametoindex(interface) ||
		   RUN("ip", "link", "add", "name", interface, "type", "wireguard")) &&
		  RUN("wg", "set", interface, "private-key", key_file, "listen-port",
		      xformat("%u", enrolled->port)) &&
		  RUN("ip", "link", "set", "dev", interface, "up");

	for_each(address, enrolled->addresses)
		ok = ok && RUN("ip", "address", "replace", prefix_text(*address), "dev", interface);
	if (ok)
		wireguard = wireguard_read(interface);
	if (!ok || !wireguard_add_missing(enrolled, &wireguard))
		die(STATUS_SYSTEM, "cannot set up the interface %s", interface);
	wireguard_set_endpoints(enrolled, NULL);
}
