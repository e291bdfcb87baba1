/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The proxy's listening socket, which only its own user may come through. */
#ifndef NETAUTH_DOOR_H
#define NETAUTH_DOOR_H

#include <stdbool.h>

struct door {
	int listener;
	bool is_tcp;
};

/* @text is a port, a loopback ADDRESS:PORT, or the path of a Unix socket. */
struct door door_open(const char *text);
/* It says why not. */
bool door_admits(struct door door, int client);

#endif /* NETAUTH_DOOR_H */
