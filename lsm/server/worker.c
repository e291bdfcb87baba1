// SPDX-License-Identifier: GPL-2.0-only
/* pre_accept, set_net_user and accept_by_user, and the two kinds of descriptor between them. */

#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/poll.h>

#include "core/access.h"
#include "core/audit.h"
#include "core/internals.h"
#include "core/label.h"
#include "core/trace.h"
#include "core/trees.h"
#include "credentials.h"
#include "queue.h"
#include "session.h"
#include "socket/conn.h"
#include "worker.h"

struct reservation {
	struct netauth_listener *listener;	/* a reference */
	struct pid *process;			/* that made it; a reference */
	kuid_t uid;
	struct netauth_queue *queue;		/* under the namespace's lock; NULL once used */
};

/* Returns a reserved descriptor. */
static int begin_call(const struct netauth_accept __user *arg, u32 *flags)
{
	if (get_user(*flags, &arg->flags))
		return -EFAULT;
	return *flags & ~NETAUTH_FD_FLAGS ? -EINVAL : netauth_fd_reserve(*flags);
}

static void release_queue(struct netauth_queue *queue)
{
	struct netauth_listener *listener = netauth_listener_get(queue->listener);

	scoped_guard(netauth, listener->endpoint.ns)
		netauth_queue_release(queue);
	netauth_listener_put(listener);
}

static bool has_news(const struct netauth_queue *queue)
{
	return !list_empty(&queue->conns) || netauth_queue_is_over(queue);
}

static struct file *accept_by_user(struct netauth_queue *queue, bool nonblocking, u32 flags)
{
	for (;;) {
		struct netauth_conn *conn;

		scoped_guard(netauth, queue->listener->endpoint.ns)
			conn = netauth_queue_take(queue);
		if (conn && netauth_memcg_charge(conn->endpoint.sock)) {
			netauth_conn_reset(conn);
			return ERR_PTR(-ENOMEM);
		}
		if (conn)
			return netauth_endpoint_file(conn->endpoint.sock, flags);
		if (netauth_queue_is_over(queue))
			return ERR_PTR(-ESHUTDOWN);
		if (nonblocking)
			return ERR_PTR(-EAGAIN);
		if (wait_event_interruptible(queue->wait, has_news(queue)))
			return ERR_PTR(-ERESTARTSYS);
	}
}

static long queue_ioctl(struct file *file, unsigned int number, unsigned long value)
{
	struct netauth_accept __user *arg = (void __user *)value;
	struct netauth_queue *queue = file->private_data;
	u32 flags;
	int fd;

	if (number != NETAUTH_IOC_ACCEPT)
		return -ENOTTY;
	if (!uid_eq(current_euid(), queue->login->account))
		return -EACCES;
	if (put_user(__kuid_val(queue->login->uid), &arg->uid))
		return -EFAULT;
	fd = begin_call(arg, &flags);
	if (fd < 0)
		return fd;
	return netauth_fd_install(fd, accept_by_user(queue, file->f_flags & O_NONBLOCK, flags));
}

static __poll_t queue_poll(struct file *file, poll_table *wait)
{
	struct netauth_queue *queue = file->private_data;

	poll_wait(file, &queue->wait, wait);
	if (!list_empty(&queue->conns))
		return EPOLLIN | EPOLLRDNORM;
	return netauth_queue_is_over(queue) ? EPOLLHUP : 0;
}

static int queue_release(struct inode *inode, struct file *file)
{
	if (file->private_data)
		release_queue(file->private_data);
	return 0;
}

static const struct file_operations queue_fops = {
	.owner = THIS_MODULE,
	.release = queue_release,
	.poll = queue_poll,
	.unlocked_ioctl = queue_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static bool is_self_or_parent(const struct pid *process)
{
	guard(rcu)();
	return task_tgid(current) == process ||
	       task_tgid(rcu_dereference(current->real_parent)) == process;
}

static int become_worker(struct netauth_ns *ns, struct netauth_login *login,
			 struct netauth_trees *trees)
{
	struct cred *cred = netauth_credentials_prepare(netauth_login_cred(ns, login));
	int err;

	if (!cred)
		return -ENOMEM;
	err = netauth_label_set_worker(login, trees);
	if (err) {
		abort_creds(cred);
		return err;
	}
	netauth_credentials_commit(cred);
	netauth_set_login_uid(login->uid);
	if (trees)
		task_set_no_new_privs(current);
	login->has_workers = true;
	return 0;
}

/*
 * Either all of this happens or none, and the user cannot be revoked in between.
 * After a success the caller opens *@trees, and puts it.
 */
static int use_reservation(struct reservation *reservation, struct file *queue_file,
			   struct netauth_trees **trees)
{
	struct netauth_listener *listener = reservation->listener;
	struct netauth_ns *ns = listener->endpoint.ns;
	struct netauth_login *login;
	int err;

	guard(netauth)(ns);
	if (!reservation->queue)
		return -EALREADY;
	login = reservation->queue->login;
	if (listener->closed)
		return -ESHUTDOWN;
	if (login->ended)
		return -EKEYREVOKED;
	err = netauth_enforce_caller(ns, NETAUTH_RIGHT_SET_USER, &listener->place);
	if (err)
		return err;

	*trees = netauth_trees_new(netauth_ns_policy(ns), login->port, login->account);
	if (IS_ERR(*trees))
		return PTR_ERR(*trees);
	err = become_worker(ns, login, *trees);
	if (err) {
		netauth_trees_put(*trees);
		return err;
	}
	queue_file->private_data = reservation->queue;
	reservation->queue = NULL;
	return 0;
}

static struct file *set_net_user(struct reservation *reservation, u32 flags)
{
	const struct netauth_listener *listener = reservation->listener;
	struct netauth_trees *trees;
	struct file *file;
	int err;

	if (netauth_label_is_worker() || !is_self_or_parent(reservation->process))
		return ERR_PTR(-EPERM);
	if (!uid_eq(current_euid(), listener->endpoint.owner))
		return ERR_PTR(-EACCES);
	err = netauth_credentials_may_change();
	if (err)
		return ERR_PTR(err);

	file = anon_inode_getfile("[netauth-queue]", &queue_fops, NULL, netauth_open_flags(flags));
	if (IS_ERR(file))
		return file;
	err = use_reservation(reservation, file, &trees);
	if (!err) {
		trace_netauth_set_user(__kuid_val(reservation->uid), listener->place.port);
		netauth_audit_set_user(reservation->uid, listener->place.port,
				       listener->endpoint.owner);
		err = trees ? netauth_trees_open(trees) : 0;
		netauth_trees_put(trees);
	}
	if (!err)
		return file;
	fput(file);
	return ERR_PTR(err);
}

static long reservation_ioctl(struct file *file, unsigned int number, unsigned long value)
{
	struct netauth_accept __user *arg = (void __user *)value;
	struct reservation *reservation = file->private_data;
	u32 flags;
	int fd;

	if (number != NETAUTH_IOC_SET_NET_USER)
		return -ENOTTY;
	if (put_user(__kuid_val(reservation->uid), &arg->uid))
		return -EFAULT;
	fd = begin_call(arg, &flags);
	return fd < 0 ? fd : netauth_fd_install(fd, set_net_user(reservation, flags));
}

static int reservation_release(struct inode *inode, struct file *file)
{
	struct reservation *reservation = file->private_data;

	if (reservation->queue)
		release_queue(reservation->queue);
	put_pid(reservation->process);
	netauth_listener_put(reservation->listener);
	kfree(reservation);
	return 0;
}

static const struct file_operations reservation_fops = {
	.owner = THIS_MODULE,
	.release = reservation_release,
	.unlocked_ioctl = reservation_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static int try_to_reserve(struct reservation *reservation)
{
	struct netauth_listener *listener = reservation->listener;
	struct netauth_ns *ns = listener->endpoint.ns;
	int err;

	guard(netauth)(ns);
	if (!listener->place.port)
		return -EINVAL;
	err = netauth_enforce_caller(ns, NETAUTH_RIGHT_ACCEPT, &listener->place) ?:
	      netauth_enforce_caller(ns, NETAUTH_RIGHT_SET_USER, &listener->place);
	if (err)
		return err;
	reservation->queue = netauth_queue_claim(listener);
	if (!reservation->queue)
		return -EAGAIN;
	reservation->uid = reservation->queue->login->uid;
	return 0;
}

static int reserve_user(struct reservation *reservation, bool nonblocking)
{
	struct netauth_listener *listener = reservation->listener;

	for (;;) {
		int err = try_to_reserve(reservation);

		if (err != -EAGAIN || nonblocking)
			return err;
		if (wait_event_interruptible(listener->wait, !list_empty(&listener->unclaimed)))
			return -ERESTARTSYS;
	}
}

static struct file *pre_accept(struct netauth_listener *listener, bool nonblocking, u32 flags,
			       u32 __user *uid)
{
	struct reservation *reservation = kzalloc(sizeof(*reservation), GFP_KERNEL_ACCOUNT);
	struct file *file;
	int err;

	if (!reservation)
		return ERR_PTR(-ENOMEM);
	file = anon_inode_getfile("[netauth-reservation]", &reservation_fops, reservation,
				  netauth_open_flags(flags));
	if (IS_ERR(file)) {
		kfree(reservation);
		return file;
	}
	reservation->listener = netauth_listener_get(listener);
	reservation->process = get_pid(task_tgid(current));
	err = reserve_user(reservation, nonblocking) ?: put_user(__kuid_val(reservation->uid), uid);
	if (!err)
		return file;
	fput(file);
	return ERR_PTR(err);
}

int netauth_pre_accept(struct netauth_listener *listener, bool nonblocking,
		       struct netauth_accept __user *arg)
{
	u32 flags;
	int fd;

	if (netauth_label_is_worker())
		return -EPERM;
	fd = begin_call(arg, &flags);
	if (fd < 0)
		return fd;
	return netauth_fd_install(fd, pre_accept(listener, nonblocking, flags, &arg->uid));
}
