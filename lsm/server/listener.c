// SPDX-License-Identifier: GPL-2.0-only
/* A listening socket that no program accepts from: the module does, and authenticates. */

#include <linux/compat.h>
#include <net/tcp.h>

#include "listener.h"
#include "queue.h"
#include "server.h"
#include "socket/conn.h"
#include "socket/exchange.h"
#include "source.h"
#include "worker.h"

#define DRAIN_BATCH 32

static struct netauth_listener *listener_of(const struct socket *sock)
{
	return container_of(netauth_endpoint_of(sock), struct netauth_listener, endpoint);
}

void netauth_listener_put(struct netauth_listener *listener)
{
	if (!refcount_dec_and_test(&listener->ref))
		return;
	put_net(listener->endpoint.ns->net);
	kfree(listener);
}

static int accept_one(struct netauth_listener *listener)
{
	const struct netauth_endpoint *endpoint = &listener->endpoint;
	struct proto_accept_arg arg = { .flags = O_NONBLOCK };
	struct sock *sk = endpoint->sock->sk;
	struct socket *sock;
	int err;

	if (reqsk_queue_empty(&inet_csk(sk)->icsk_accept_queue))
		return -EAGAIN;
	err = sock_create_lite(sk->sk_family, SOCK_STREAM, IPPROTO_TCP, &sock);
	if (err)
		return err;
	err = endpoint->tcp->accept(endpoint->sock, sock, &arg);
	if (err) {
		sock_release(sock);
		return err;
	}
	__module_get(endpoint->tcp->owner);
	sock->ops = endpoint->tcp;
	netauth_server_start(listener, sock);
	return 0;
}

/* In batches, so that the handshakes that it starts and cancels get their turn. */
static void drain_backlog(struct work_struct *work)
{
	struct netauth_listener *listener = container_of(work, struct netauth_listener, drain);

	for (int i = 0; i < DRAIN_BATCH; i++) {
		int err = accept_one(listener);

		/* Nothing else would wake us for a connection that there was no memory to take. */
		if (err == -ENOMEM)
			break;
		if (err)
			return;
	}
	queue_work(netauth_wq, work);
}

static int on_arrival(struct wait_queue_entry *wait, unsigned int mode, int flags, void *key)
{
	struct netauth_listener *listener = container_of(wait, struct netauth_listener, arrivals);

	if (netauth_wake_matters(key))
		queue_work(netauth_wq, &listener->drain);
	return 0;
}

static int check_port(struct netauth_ns *ns, u16 port)
{
	const struct netauth_ruleset *policy;

	guard(rcu)();
	policy = netauth_ns_policy(ns);
	return policy && netauth_policy_service(policy, port) ? 0 : -EADDRNOTAVAIL;
}

static int listener_listen(struct socket *sock, int backlog)
{
	struct netauth_listener *listener = listener_of(sock);
	struct netauth_ns *ns = listener->endpoint.ns;
	int err;

	err = netauth_endpoint_check(sock) ?: check_port(ns, READ_ONCE(sock->sk->sk_num)) ?:
	      listener->endpoint.tcp->listen(sock, backlog);
	if (err)
		return err;
	guard(netauth)(ns);
	netauth_place_local(&listener->place, sock->sk);
	return 0;
}

static __poll_t listener_poll(struct file *file, struct socket *sock, poll_table *wait)
{
	struct netauth_listener *listener = listener_of(sock);

	poll_wait(file, &listener->wait, wait);
	return list_empty(&listener->unclaimed) ? 0 : EPOLLIN | EPOLLRDNORM;
}

static int listener_ioctl(struct socket *sock, unsigned int number, unsigned long arg)
{
	if (number != NETAUTH_IOC_PRE_ACCEPT)
		return netauth_endpoint_ioctl(sock, number, arg);
	return netauth_endpoint_check(sock) ?:
	       netauth_pre_accept(listener_of(sock), sock->file->f_flags & O_NONBLOCK,
				  (void __user *)arg);
}

static int listener_compat_ioctl(struct socket *sock, unsigned int number, unsigned long arg)
{
	if (number != NETAUTH_IOC_PRE_ACCEPT)
		return -ENOIOCTLCMD;
	return listener_ioctl(sock, number, (unsigned long)compat_ptr(arg));
}

/* Connections would inherit the mark, and their proofs would not wake us. */
static int listener_set_rcvlowat(struct sock *sk, int bytes)
{
	return -EOPNOTSUPP;
}

static int listener_release(struct socket *sock)
{
	struct netauth_listener *listener;
	struct netauth_ns *ns;
	int err;

	if (!sock->sk)			/* accept(2) lent it these operations, and failed */
		return 0;
	listener = listener_of(sock);
	ns = listener->endpoint.ns;
	remove_wait_queue(&sock->wq.wait, &listener->arrivals);
	cancel_work_sync(&listener->drain);
	netauth_lock(ns);
	WRITE_ONCE(listener->closed, true);
	netauth_slots_cancel(listener);
	netauth_queues_close(listener);
	netauth_unlock_and_reap(ns);

	netauth_count(ns, NETAUTH_COUNT_LISTENERS, -1);
	err = netauth_endpoint_release(&listener->endpoint);
	netauth_listener_put(listener);
	return err;
}

#define LISTENER_OPS(protocol_family) {			\
	.family = protocol_family,			\
	.owner = THIS_MODULE,				\
	.release = listener_release,			\
	.bind = netauth_endpoint_bind,			\
	.connect = sock_no_connect,			\
	.socketpair = sock_no_socketpair,		\
	.accept = sock_no_accept,			\
	.getname = netauth_endpoint_getname,		\
	.poll = listener_poll,				\
	.ioctl = listener_ioctl,			\
	.compat_ioctl = listener_compat_ioctl,		\
	.listen = listener_listen,			\
	.shutdown = sock_no_shutdown,			\
	.setsockopt = netauth_endpoint_setsockopt,	\
	.getsockopt = netauth_endpoint_getsockopt,	\
	.sendmsg = sock_no_sendmsg,			\
	.recvmsg = sock_no_recvmsg,			\
	.mmap = sock_no_mmap,				\
	.set_rcvlowat = listener_set_rcvlowat,		\
}

static const struct proto_ops listener_ops[] = { LISTENER_OPS(PF_INET), LISTENER_OPS(PF_INET6) };

int netauth_listener_adopt(struct socket *sock, bool per_connection)
{
	struct netauth_listener *listener = kzalloc(sizeof(*listener), GFP_KERNEL_ACCOUNT);

	if (!listener)
		return -ENOMEM;
	refcount_set(&listener->ref, 1);
	listener->per_connection = per_connection;
	INIT_WORK(&listener->drain, drain_backlog);
	init_waitqueue_head(&listener->wait);
	INIT_LIST_HEAD(&listener->unclaimed);
	INIT_LIST_HEAD(&listener->held);
	INIT_LIST_HEAD(&listener->sources);
	init_waitqueue_func_entry(&listener->arrivals, on_arrival);
	add_wait_queue(&sock->wq.wait, &listener->arrivals);

	/* Otherwise a service's greeting would wait for the handshake's delayed acknowledgment. */
	tcp_sock_set_nodelay(sock->sk);
	get_net(sock_net(sock->sk));
	netauth_endpoint_init(&listener->endpoint, sock, listener_ops);
	netauth_count(listener->endpoint.ns, NETAUTH_COUNT_LISTENERS, 1);
	return 0;
}
