/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_QUEUE_H
#define _NETAUTH_QUEUE_H

#include "socket/conn.h"

struct netauth_listener;
struct netauth_login;

/*
 * The connections that wait for one worker. It exists while it has some, or is
 * held by a reservation or a worker. Under the namespace's lock, like the calls below.
 */
struct netauth_queue {
	struct netauth_listener *listener;	/* a reference */
	struct netauth_login *login;		/* a reference */
	struct list_head in_listener;		/* among its unclaimed or its held queues */
	struct list_head in_login;
	struct list_head conns;
	bool held;
	bool served;				/* its present holder has taken one */
	wait_queue_head_t wait;
};

int netauth_queue_deliver(struct netauth_listener *listener, struct netauth_login *login,
			  struct netauth_conn *conn);
void netauth_queue_discard(struct netauth_conn *conn);
struct netauth_queue *netauth_queue_claim(struct netauth_listener *listener);
struct netauth_conn *netauth_queue_take(struct netauth_queue *queue);
void netauth_queue_release(struct netauth_queue *queue);
void netauth_queues_close(struct netauth_listener *listener);
/* Needs no lock, if the caller holds the queue. */
bool netauth_queue_is_over(const struct netauth_queue *queue);

#endif /* _NETAUTH_QUEUE_H */
