/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The token's sockets. They take only what a neighbour sent on one of its interfaces. */
#ifndef TOKEN_NETWORK_H
#define TOKEN_NETWORK_H

#include <netinet/in.h>

#include "common/bytes.h"
#include "settings.h"

#define NETWORK_SOCKETS		2
#define NETWORK_CHECK_MS	2000

/* Who sent a datagram, and to which of our addresses. */
struct peer {
	int socket;		/* from NETWORK_SOCKETS up, a Bluetooth channel */
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} address;
	union {
		struct in_pktinfo v4;
		struct in6_pktinfo v6;
	} local;
};

/* Dies if the port is taken. An interface that is missing is waited for. */
void network_start(const struct settings *settings);
/* Follows changes to the interface. To be called every NETWORK_CHECK_MS, or more often. */
void network_check(void);
/* The settings in force. The port is 0 until one has been picked. */
const struct settings *network_settings(void);
/* The descriptor of a socket, or -1. */
int network_socket(int which);

/* False if nothing is waiting. @datagram is empty if it was refused, and lasts until the next. */
bool network_receive(int which, struct peer *peer, struct bytes *datagram);
void network_send(const struct peer *peer, const void *data, size_t len);

/* Whether @peer may have a public-key operation done for it now. */
bool network_may_work(const struct peer *peer);

#endif /* TOKEN_NETWORK_H */
