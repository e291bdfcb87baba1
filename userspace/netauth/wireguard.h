/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tunnel, through the programs wg and ip. It all needs root. */
#ifndef NETAUTH_WIREGUARD_H
#define NETAUTH_WIREGUARD_H

#include "members/enrolled.h"

struct allowed {
	struct prefix prefix;
	struct key peer;
};

struct wireguard {
	const char *problem;		/* NULL, or why the rest is empty */
	struct key key;
	LIST(struct host) peers;	/* with their keys only */
	LIST(struct allowed) allowed;	/* by address, and then by length */
	bool has_length[129];
};

struct wireguard wireguard_read(const char *interface);
/* Whether WireGuard takes each of the host's addresses from its key, and from no other. */
bool wireguard_vouches(const struct wireguard *wireguard, const struct host *host);

/* Whether it ought to be a peer: it is not this host, and its time is not over. */
bool wireguard_wants(const struct wireguard *wireguard, const struct host *host);

/* Makes the interface that @enrolled describes, or brings it into line. */
void wireguard_set_up(const struct enrolled *enrolled, const char *key_file);
void wireguard_delete(const char *interface);
/* These return false, having said why, if they fail. */
bool wireguard_add_peer(const char *interface, const struct host *host);
bool wireguard_remove_peer(const char *interface, const struct host *host);
/* Makes peers, with no endpoint, of the hosts that it does not vouch for. */
bool wireguard_add_missing(const struct enrolled *enrolled, const struct wireguard *wireguard);
/* Sets those that a peer lacks, or that @before had otherwise. It may wait for the DNS. */
void wireguard_set_endpoints(const struct enrolled *enrolled, const struct enrolled *before);
/* Removes the peers that are not enrolled. @wireguard was read from @enrolled's interface. */
bool wireguard_prune(const struct enrolled *enrolled, const struct wireguard *wireguard);

#endif /* NETAUTH_WIREGUARD_H */
