/* SPDX-License-Identifier: GPL-2.0-only */
/* What depends on the kernel's private parts. Documentation/porting.md says why each is needed. */
#ifndef _NETAUTH_INTERNALS_H
#define _NETAUTH_INTERNALS_H

#include <linux/cred.h>
#include <linux/net.h>
#include <linux/sched.h>

/* Whether the kernel refuses IPv4 source routes to those who lack CAP_NET_RAW. */
extern bool netauth_routes_need_capability;

void netauth_internals_init(void);

/* Makes the new @cred count against the limits of @account's user. */
int netauth_cred_set_accounting(struct cred *cred, const struct cred *account);

/* audit_set_loginuid() is not exported, and wants a capability that no listener has. */
static inline void netauth_set_login_uid(kuid_t uid)
{
#ifdef CONFIG_AUDIT
	current->loginuid = uid;
#endif
}

#ifdef CONFIG_MEMCG
/*
 * TCP charges a connection to the memory cgroup of whoever accepts it. For a server's that is a
 * kernel thread, so the worker takes the charge over before any program has @sock.
 */
int netauth_memcg_charge(struct socket *sock);
#else
static inline int netauth_memcg_charge(struct socket *sock)
{
	return 0;
}
#endif

#endif /* _NETAUTH_INTERNALS_H */
