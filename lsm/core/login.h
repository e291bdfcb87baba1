/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_LOGIN_H
#define _NETAUTH_LOGIN_H

#include <linux/rbtree.h>
#include <linux/refcount.h>
#include <linux/slab.h>
#include <linux/uidgid.h>

/*
 * One user's presence at one service, from the first session until the last
 * ends. Queues and workers' labels hold references, and may outlast it.
 */
struct netauth_login {
	refcount_t ref;
	kuid_t uid;
	kuid_t account;			/* its workers'; another only for a shared service */
	u16 port;
	struct rcu_head rcu;

	/* Under the namespace's lock. @ended is also read without. */
	bool ended;
	bool has_workers;
	struct rb_node node;
	struct list_head sessions;
	struct list_head queues;
	unsigned int waiting;		/* connections in those */
};

static inline struct netauth_login *netauth_login_get(struct netauth_login *login)
{
	refcount_inc(&login->ref);
	return login;
}

/* From any context. */
static inline void netauth_login_put(struct netauth_login *login)
{
	if (refcount_dec_and_test(&login->ref))
		kfree_rcu(login, rcu);
}

#endif /* _NETAUTH_LOGIN_H */
