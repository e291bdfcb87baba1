// SPDX-License-Identifier: GPL-2.0-only
/*
 * What listeners and connections share. Each gets its own table of operations
 * before any program has it, so every way to its data passes the owner check
 * (splice, io_uring and zero-copy receive too), and no other socket pays for that.
 */

#include <linux/file.h>
#include <linux/tcp.h>

#include "endpoint.h"

/* @ops is for IPv4 and for IPv6. KCM and sockmap refuse a socket that has user data. */
void netauth_endpoint_init(struct netauth_endpoint *endpoint, struct socket *sock,
			   const struct proto_ops ops[2])
{
	struct sock *sk = sock->sk;

	endpoint->sock = sock;
	endpoint->tcp = sock->ops;
	endpoint->ns = netauth_ns_of(sock_net(sk));
	endpoint->owner = current_euid();
	__rcu_assign_sk_user_data_with_flags(sk, endpoint, SK_USER_DATA_NOCOPY);
	set_bit(SOCK_CUSTOM_SOCKOPT, &sock->flags);
	__module_get(THIS_MODULE);
	WRITE_ONCE(sock->ops, &ops[sk->sk_family == AF_INET6]);
}

/* The namespace may be gone afterwards. */
int netauth_endpoint_release(struct netauth_endpoint *endpoint)
{
	int err;

	rcu_assign_sk_user_data(endpoint->sock->sk, NULL);
	err = endpoint->tcp->release(endpoint->sock);
	module_put(endpoint->tcp->owner);
	return err;
}

int netauth_fd_reserve(u32 flags)
{
	return get_unused_fd_flags(flags & NETAUTH_FD_CLOEXEC ? O_CLOEXEC : 0);
}

/* @file may be an error, which gives the reserved descriptor back. */
int netauth_fd_install(int fd, struct file *file)
{
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

/* Releases the socket if it fails. */
struct file *netauth_endpoint_file(struct socket *sock, u32 flags)
{
	return sock_alloc_file(sock, netauth_open_flags(flags), NULL);
}

int netauth_endpoint_bind(struct socket *sock, struct sockaddr_unsized *name, int len)
{
	return netauth_endpoint_check(sock) ?:
	       netauth_endpoint_of(sock)->tcp->bind(sock, name, len);
}

/* /proc/net/tcp tells anyone as much. */
int netauth_endpoint_getname(struct socket *sock, struct sockaddr *name, int peer)
{
	return netauth_endpoint_of(sock)->tcp->getname(sock, name, peer);
}

int netauth_endpoint_ioctl(struct socket *sock, unsigned int number, unsigned long arg)
{
	return netauth_endpoint_check(sock) ?:
	       netauth_endpoint_of(sock)->tcp->ioctl(sock, number, arg);
}

int netauth_endpoint_setsockopt(struct socket *sock, int level, int name, sockptr_t value,
				unsigned int len)
{
	int err = netauth_endpoint_check(sock);

	if (err)
		return err;
	/* These would replace our operations. */
	if ((level == SOL_TCP && name == TCP_ULP) || (level == SOL_IPV6 && name == IPV6_ADDRFORM))
		return -EOPNOTSUPP;
	if (level == SOL_SOCKET)
		return sock_setsockopt(sock, level, name, value, len);
	return netauth_endpoint_of(sock)->tcp->setsockopt(sock, level, name, value, len);
}

int netauth_endpoint_getsockopt(struct socket *sock, int level, int name, char __user *value,
				int __user *len)
{
	return netauth_endpoint_check(sock) ?:
	       netauth_endpoint_of(sock)->tcp->getsockopt(sock, level, name, value, len);
}
