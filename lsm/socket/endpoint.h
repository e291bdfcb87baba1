/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_ENDPOINT_H
#define _NETAUTH_ENDPOINT_H

#include <linux/module.h>
#include <net/sock.h>

#include "core/compat.h"
#include "core/ns.h"

#define NETAUTH_FD_FLAGS (NETAUTH_FD_CLOEXEC | NETAUTH_FD_NONBLOCK)

/* A TCP socket whose operations are ours. This lives as long as its struct socket. */
struct netauth_endpoint {
	struct socket *sock;
	const struct proto_ops *tcp;	/* the operations that it had */
	struct netauth_ns *ns;
	kuid_t owner;			/* fixed before it has a descriptor */
};

void netauth_endpoint_init(struct netauth_endpoint *endpoint, struct socket *sock,
			   const struct proto_ops ops[2]);
int netauth_endpoint_release(struct netauth_endpoint *endpoint);
int netauth_fd_reserve(u32 flags);
int netauth_fd_install(int fd, struct file *file);
struct file *netauth_endpoint_file(struct socket *sock, u32 flags);

/* Operations that check the owner, and are otherwise TCP's. */
int netauth_endpoint_bind(struct socket *sock, struct sockaddr_unsized *name, int len);
int netauth_endpoint_getname(struct socket *sock, struct sockaddr *name, int peer);
int netauth_endpoint_ioctl(struct socket *sock, unsigned int number, unsigned long arg);
int netauth_endpoint_setsockopt(struct socket *sock, int level, int name, sockptr_t value,
				unsigned int len);
int netauth_endpoint_getsockopt(struct socket *sock, int level, int name, char __user *value,
				int __user *len);

static inline bool netauth_is_endpoint(const struct socket *sock)
{
	const struct proto_ops *ops = READ_ONCE(sock->ops);

	return ops && ops->getname == netauth_endpoint_getname;
}

static inline struct netauth_endpoint *netauth_endpoint_of(const struct socket *sock)
{
	return (void *)((uintptr_t)sock->sk->sk_user_data & SK_USER_DATA_PTRMASK);
}

static inline int netauth_endpoint_check(const struct socket *sock)
{
	return uid_eq(current_euid(), netauth_endpoint_of(sock)->owner) ? 0 : -EACCES;
}

static inline int netauth_open_flags(u32 flags)
{
	return O_RDWR | (flags & NETAUTH_FD_NONBLOCK ? O_NONBLOCK : 0);
}

#endif /* _NETAUTH_ENDPOINT_H */
