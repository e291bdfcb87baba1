/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_LISTENER_H
#define _NETAUTH_LISTENER_H

#include "socket/endpoint.h"

/*
 * The socket, each handshake, each queue and each reservation hold a reference,
 * and it holds the namespace. The endpoint's socket is gone once it is closed.
 */
struct netauth_listener {
	struct netauth_endpoint endpoint;
	refcount_t ref;
	bool per_connection;
	struct work_struct drain;
	struct wait_queue_entry arrivals;
	wait_queue_head_t wait;		/* for an unclaimed queue */

	/* Under the namespace's lock. Emptiness and @closed are also read without. */
	bool closed;
	struct netauth_place place;	/* its port is zero until it listens */
	struct list_head unclaimed, held;
	struct list_head sources;	/* hosts with unfinished handshakes */
	unsigned int handshakes;
};

int netauth_listener_adopt(struct socket *sock, bool per_connection);
void netauth_listener_put(struct netauth_listener *listener);

static inline struct netauth_listener *netauth_listener_get(struct netauth_listener *listener)
{
	refcount_inc(&listener->ref);
	return listener;
}

#endif /* _NETAUTH_LISTENER_H */
