// SPDX-License-Identifier: GPL-2.0-only
/* A connection's socket operations: for its owner only, and only while it is authenticated. */

#include <net/tcp.h>

#include "conn.h"
#include "core/label.h"

static struct netauth_conn *conn_of(const struct socket *sock)
{
	return container_of(netauth_endpoint_of(sock), struct netauth_conn, endpoint);
}

static const struct proto_ops *tcp_of(const struct socket *sock)
{
	return netauth_endpoint_of(sock)->tcp;
}

static int check_use(const struct socket *sock)
{
	enum netauth_conn_state state = READ_ONCE(conn_of(sock)->state);
	int err = netauth_endpoint_check(sock);

	if (err || state == NETAUTH_CONN_OPEN)
		return err;
	return state == NETAUTH_CONN_CUT ? -ECONNABORTED : -ENOTCONN;
}

static int conn_connect(struct socket *sock, struct sockaddr_unsized *name, int len, int flags)
{
	struct netauth_conn *conn = conn_of(sock);

	return netauth_endpoint_check(sock) ?:
	       conn->role ? conn->role->connect(conn, name, len, flags) : -EISCONN;
}

static __poll_t conn_poll(struct file *file, struct socket *sock, poll_table *wait)
{
	__poll_t events = tcp_of(sock)->poll(file, sock, wait);

	if (READ_ONCE(conn_of(sock)->state) == NETAUTH_CONN_HANDSHAKE)
		return 0;
	/* What was ready a moment ago may have been the handshake's. */
	return events ? tcp_of(sock)->poll(file, sock, NULL) : 0;
}

static int conn_shutdown(struct socket *sock, int how)
{
	return check_use(sock) ?: tcp_of(sock)->shutdown(sock, how);
}

static int conn_sendmsg(struct socket *sock, struct msghdr *msg, size_t len)
{
	if (msg->msg_flags & MSG_FASTOPEN)
		return -EOPNOTSUPP;
	return check_use(sock) ?: tcp_of(sock)->sendmsg(sock, msg, len);
}

static int conn_recvmsg(struct socket *sock, struct msghdr *msg, size_t len, int flags)
{
	return check_use(sock) ?: tcp_of(sock)->recvmsg(sock, msg, len, flags);
}

static ssize_t conn_splice_read(struct socket *sock, loff_t *pos, struct pipe_inode_info *pipe,
				size_t len, unsigned int flags)
{
	return check_use(sock) ?: tcp_of(sock)->splice_read(sock, pos, pipe, len, flags);
}

static void conn_splice_eof(struct socket *sock)
{
	if (!check_use(sock))
		tcp_of(sock)->splice_eof(sock);
}

static int conn_mmap(struct file *file, struct socket *sock, struct vm_area_struct *vma)
{
	return check_use(sock) ?: tcp_of(sock)->mmap(file, sock, vma);
}

/* Any earlier, the mark would keep the handshake's messages from waking us. */
static int conn_set_rcvlowat(struct sock *sk, int bytes)
{
	return check_use(sk->sk_socket) ?: tcp_of(sk->sk_socket)->set_rcvlowat(sk, bytes);
}

static int conn_getsockopt(struct socket *sock, int level, int name, char __user *value,
			   int __user *len)
{
	int err = level == SOL_TCP && name == TCP_ZEROCOPY_RECEIVE ? check_use(sock) : 0;

	return err ?: netauth_endpoint_getsockopt(sock, level, name, value, len);
}

static int conn_release(struct socket *sock)
{
	struct netauth_ns *ns;
	struct netauth_conn *conn;
	int err;

	if (!sock->sk)			/* accept(2) lent it these operations, and failed */
		return 0;
	conn = conn_of(sock);
	ns = conn->endpoint.ns;
	if (conn->role)
		conn->role->close(conn);
	else
		scoped_guard(netauth, ns)
			list_del_init(&conn->member);
	/* The peer of a cut connection must not see a clean end. */
	if (conn->state == NETAUTH_CONN_CUT && cancel_work_sync(&conn->abort))
		tcp_abort(sock->sk, ECONNABORTED);
	netauth_count(ns, NETAUTH_COUNT_SOCKETS, -1);
	err = netauth_endpoint_release(&conn->endpoint);
	kfree(conn);
	return err;
}

#define CONN_OPS(protocol_family) {			\
	.family = protocol_family,			\
	.owner = THIS_MODULE,				\
	.release = conn_release,			\
	.bind = netauth_endpoint_bind,			\
	.connect = conn_connect,			\
	.socketpair = sock_no_socketpair,		\
	.accept = sock_no_accept,			\
	.getname = netauth_endpoint_getname,		\
	.poll = conn_poll,				\
	.ioctl = netauth_endpoint_ioctl,		\
	.listen = sock_no_listen,			\
	.shutdown = conn_shutdown,			\
	.setsockopt = netauth_endpoint_setsockopt,	\
	.getsockopt = conn_getsockopt,			\
	.sendmsg = conn_sendmsg,			\
	.recvmsg = conn_recvmsg,			\
	.mmap = conn_mmap,				\
	.splice_read = conn_splice_read,		\
	.splice_eof = conn_splice_eof,			\
	.set_rcvlowat = conn_set_rcvlowat,		\
}

static const struct proto_ops conn_ops[] = { CONN_OPS(PF_INET), CONN_OPS(PF_INET6) };

static void abort_work(struct work_struct *work)
{
	struct netauth_conn *conn = container_of(work, struct netauth_conn, abort);

	tcp_abort(conn->endpoint.sock->sk, ECONNABORTED);
}

/* @conn is zeroed. */
void netauth_conn_init(struct netauth_conn *conn, struct socket *sock,
		       const struct netauth_conn_role *role)
{
	conn->role = role;
	INIT_WORK(&conn->abort, abort_work);
	INIT_LIST_HEAD(&conn->member);
	netauth_endpoint_init(&conn->endpoint, sock, conn_ops);
	netauth_count(conn->endpoint.ns, NETAUTH_COUNT_SOCKETS, 1);
}

/* Ends its use at once. The reset follows, since a program can sit on the socket's lock. */
void netauth_conn_cut(struct netauth_conn *conn)
{
	lockdep_assert_held(&conn->endpoint.ns->lock);
	list_del_init(&conn->member);
	WRITE_ONCE(conn->state, NETAUTH_CONN_CUT);
	queue_work(netauth_user_wq, &conn->abort);
	netauth_count(conn->endpoint.ns, NETAUTH_COUNT_CUT, 1);
}

/* Frees a connection that has no descriptor. Not under the namespace's lock. */
void netauth_conn_reset(struct netauth_conn *conn)
{
	tcp_abort(conn->endpoint.sock->sk, ECONNABORTED);
	sock_release(conn->endpoint.sock);
}

/* Closing a socket takes the lock, and may let go of the namespace, so that comes last. */
void netauth_unlock_and_reap(struct netauth_ns *ns)
{
	struct netauth_conn *conn, *next;
	LIST_HEAD(discarded);

	if (ns->workers_to_kill)
		netauth_label_kill_workers();
	ns->workers_to_kill = false;
	list_splice_init(&ns->discarded, &discarded);
	mutex_unlock(&ns->lock);

	list_for_each_entry_safe(conn, next, &discarded, waiting)
		netauth_conn_reset(conn);
}
