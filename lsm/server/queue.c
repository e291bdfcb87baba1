// SPDX-License-Identifier: GPL-2.0-only
/* Sorts authenticated connections by user, and offers each user to one worker at a time. */

#include "listener.h"
#include "policy/limits.h"
#include "queue.h"
#include "session.h"

static struct netauth_ns *ns_of(const struct netauth_listener *listener)
{
	lockdep_assert_held(&listener->endpoint.ns->lock);
	return listener->endpoint.ns;
}

static void queue_offer(struct netauth_queue *queue)
{
	list_move_tail(&queue->in_listener, &queue->listener->unclaimed);
	wake_up_interruptible_poll(&queue->listener->wait, EPOLLIN | EPOLLRDNORM);
}

static struct netauth_queue *queue_new(struct netauth_listener *listener,
				       struct netauth_login *login)
{
	struct netauth_queue *queue = kzalloc(sizeof(*queue), GFP_KERNEL);

	if (!queue)
		return NULL;
	queue->listener = netauth_listener_get(listener);
	queue->login = netauth_login_get(login);
	INIT_LIST_HEAD(&queue->in_listener);
	INIT_LIST_HEAD(&queue->conns);
	list_add(&queue->in_login, &login->queues);
	init_waitqueue_head(&queue->wait);
	netauth_count(ns_of(listener), NETAUTH_COUNT_QUEUES, 1);
	queue_offer(queue);
	return queue;
}

/* Whoever calls this keeps the namespace alive by other means than the queue. */
static void free_if_unused(struct netauth_queue *queue)
{
	if (queue->held || !list_empty(&queue->conns))
		return;
	netauth_count(ns_of(queue->listener), NETAUTH_COUNT_QUEUES, -1);
	list_del(&queue->in_listener);
	list_del(&queue->in_login);
	netauth_login_put(queue->login);
	netauth_listener_put(queue->listener);
	kfree(queue);
}

static struct netauth_queue *queue_find(struct netauth_listener *listener,
					struct netauth_login *login)
{
	struct netauth_queue *queue;

	if (listener->per_connection)
		return NULL;
	list_for_each_entry(queue, &login->queues, in_login)
		if (queue->listener == listener)
			return queue;
	return NULL;
}

int netauth_queue_deliver(struct netauth_listener *listener, struct netauth_login *login,
			  struct netauth_conn *conn)
{
	struct netauth_queue *queue = queue_find(listener, login) ?: queue_new(listener, login);

	if (!queue)
		return -ENOMEM;
	conn->queue = queue;
	list_add_tail(&conn->waiting, &queue->conns);
	login->waiting++;
	wake_up_interruptible_poll(&queue->wait, EPOLLIN | EPOLLRDNORM);
	return 0;
}

static void queue_remove(struct netauth_conn *conn)
{
	conn->queue->login->waiting--;
	conn->queue = NULL;
	list_del(&conn->waiting);
}

static void discard_conn(struct netauth_conn *conn)
{
	queue_remove(conn);
	list_add(&conn->waiting, &conn->endpoint.ns->discarded);
}

void netauth_queue_discard(struct netauth_conn *conn)
{
	struct netauth_queue *queue = conn->queue;

	discard_conn(conn);
	wake_up_interruptible_all(&queue->wait);
	free_if_unused(queue);
}

/* NULL if no user waits. */
struct netauth_queue *netauth_queue_claim(struct netauth_listener *listener)
{
	struct netauth_queue *queue;

	lockdep_assert_held(&listener->endpoint.ns->lock);
	queue = list_first_entry_or_null(&listener->unclaimed, struct netauth_queue, in_listener);
	if (queue) {
		queue->held = true;
		queue->served = false;
		list_move(&queue->in_listener, &listener->held);
	}
	return queue;
}

/* NULL if none waits. The caller owns the socket. */
struct netauth_conn *netauth_queue_take(struct netauth_queue *queue)
{
	struct netauth_conn *conn;

	conn = list_first_entry_or_null(&queue->conns, struct netauth_conn, waiting);
	if (!conn)
		return NULL;
	queue_remove(conn);
	queue->served = true;
	if (netauth_queue_is_over(queue))
		wake_up_interruptible_all(&queue->wait);
	return conn;
}

/* Workers that keep dying must not make the listener fork for ever. */
void netauth_queue_release(struct netauth_queue *queue)
{
	struct netauth_conn *conn, *next;

	list_for_each_entry_safe(conn, next, &queue->conns, waiting) {
		conn->offers = queue->served ? 0 : conn->offers + 1;
		if (conn->offers >= NETAUTH_OFFERS)
			discard_conn(conn);
	}
	queue->held = false;
	if (!list_empty(&queue->conns))
		queue_offer(queue);
	free_if_unused(queue);
}

void netauth_queues_close(struct netauth_listener *listener)
{
	struct netauth_queue *queue, *next_queue;
	struct netauth_conn *conn, *next;

	list_splice_init(&listener->unclaimed, &listener->held);
	list_for_each_entry_safe(queue, next_queue, &listener->held, in_listener) {
		list_for_each_entry_safe(conn, next, &queue->conns, waiting)
			discard_conn(conn);
		wake_up_interruptible_all(&queue->wait);
		free_if_unused(queue);
	}
}

bool netauth_queue_is_over(const struct netauth_queue *queue)
{
	return READ_ONCE(queue->listener->closed) || READ_ONCE(queue->login->ended) ||
	       (queue->listener->per_connection && list_empty(&queue->conns));
}
