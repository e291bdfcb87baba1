/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A token's address, and sockets that reach it. Any thread may call these. */
#ifndef ZIA_ADDRESS_H
#define ZIA_ADDRESS_H

#include <sys/socket.h>

#include "common/bytes.h"

#define TOKEN_PORT	7148
/* A router lowers it, so a datagram that arrives with it has crossed none. */
#define HOP_LIMIT	255
#define BLUETOOTH_WORD	"bluetooth"
#define FIDO2_WORD	"fido2"
#define ADDRESS_FORMS	"HOST, HOST:PORT, IPV6%INTERFACE, [IPV6%INTERFACE]:PORT, " \
			BLUETOOTH_WORD " or " BLUETOOTH_WORD "/-DBM"

struct address {
	enum { ADDRESS_IP, ADDRESS_BLUETOOTH, ADDRESS_FIDO2 } kind;
	int near_dbm;		/* for Bluetooth: the weakest signal that is near, or 0 */
	char host[256];
	char port[sizeof("65535")];
};

/* False unless @text has one of the ADDRESS_FORMS, or is FIDO2_WORD. */
bool address_parse(struct address *address, const char *text);
/*
 * A UDP socket that does not block, connected to the host. If that has several addresses,
 * successive values of @turn go through them. Returns -1, and sets @why, on failure.
 */
int address_connect(const struct address *address, unsigned int turn, const char **why);
int address_connect_to(const struct sockaddr *to, socklen_t len, const char **why);
/* Makes a socket of @family send with HOP_LIMIT. False, with errno, on failure. */
bool set_hop_limit(int fd, int family);

#endif /* ZIA_ADDRESS_H */
