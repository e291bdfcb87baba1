/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_CONN_H
#define _NETAUTH_CONN_H

#include "endpoint.h"

enum netauth_conn_state {
	NETAUTH_CONN_NEW,
	NETAUTH_CONN_HANDSHAKE,
	NETAUTH_CONN_OPEN,
	NETAUTH_CONN_FAILED,
	NETAUTH_CONN_CUT,
};

struct netauth_conn;

/* What differs at a client's end. */
struct netauth_conn_role {
	int (*connect)(struct netauth_conn *conn, struct sockaddr_unsized *name, int len,
		       int flags);
	/* Undoes all that the role added. The connection is freed afterwards. */
	void (*close)(struct netauth_conn *conn);
};

/*
 * One end of an authenticated connection, from kmalloc() and freed with its socket.
 * A server's belongs to its handshake, then to a queue, then to a descriptor.
 */
struct netauth_conn {
	struct netauth_endpoint endpoint;
	const struct netauth_conn_role *role;	/* NULL on a server */
	struct work_struct abort;

	/* Under the namespace's lock. The state is also read without. */
	enum netauth_conn_state state;
	struct list_head member;	/* of its session or ticket */
	struct netauth_queue *queue;
	struct list_head waiting;	/* in that queue, or among the discarded */
	unsigned int offers;
};

void netauth_conn_init(struct netauth_conn *conn, struct socket *sock,
		       const struct netauth_conn_role *role);
void netauth_conn_cut(struct netauth_conn *conn);
void netauth_conn_reset(struct netauth_conn *conn);

/* The namespace's lock. Dropping it resets the discarded connections, and kills ended workers. */
void netauth_unlock_and_reap(struct netauth_ns *ns);

static inline void netauth_lock(struct netauth_ns *ns)
{
	mutex_lock(&ns->lock);
}

DEFINE_GUARD(netauth, struct netauth_ns *, netauth_lock(_T), netauth_unlock_and_reap(_T))

#endif /* _NETAUTH_CONN_H */
