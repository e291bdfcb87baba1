// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/report.h"
#include "process.h"
#include "wireguard.h"

#define RUN(...) run((const char *[]){ __VA_ARGS__, NULL })

/* Returns the program's output, or NULL if it fails. Its complaints go to standard error. */
static char *run(const char **argv)
{
	int out = memfd_create("output", MFD_CLOEXEC), status;
	pid_t child = out < 0 ? -1 : fork();
	char *text;
	off_t len;

	if (!child) {
		if (dup2(out, STDOUT_FILENO) >= 0 && !clearenv() &&
		    !setenv("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin", 1))
			execvp(argv[0], (char **)argv);
		note("cannot run %s: %s; install wireguard-tools and iproute2", argv[0],
		     strerror(errno));
		_exit(127);
	}
	if (child < 0)
		die_errno("cannot start %s", argv[0]);
	status = child_wait(child, 0);
	len = lseek(out, 0, SEEK_END);
	text = xalloc(len);
	if (pread(out, text, len, 0) != len)
		die_errno("cannot read the output of %s", argv[0]);
	close(out);
	return status ? NULL : text;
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
	while ((line = strtok_r(rest, "\n", &rest))) {
		struct host peer = { 0 };

		if (key_parse(strsep(&line, "\t"), &peer.key) && line &&
		    prefixes_parse(line, &peer.addresses))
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
