/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_NS_H
#define _NETAUTH_NS_H

#include <linux/ratelimit_types.h>
#include <net/net_namespace.h>
#include <net/netns/generic.h>

#include "policy/policy.h"

struct netauth_audit_limit {
	struct ratelimit_state rate;
	atomic_t suppressed;
};

/*
 * All that belongs to one network namespace. Sockets keep it alive; sessions
 * and tickets end with it.
 *
 * @lock covers it, and its sessions, tickets, queues and listeners. Nothing that
 * a program can delay happens under it: no user memory, no lock of a socket
 * that has a descriptor, no token.
 */
struct netauth_ns {
	struct netauth_ruleset __rcu *policy;
	struct net *net;
	struct mutex lock;		/* see above */
	u64 generation;			/* of the policy */
	struct rb_root logins;
	struct rb_root tickets;
	struct list_head discarded;	/* connections for netauth_unlock_and_reap() to reset */
	bool workers_to_kill;		/* likewise */
	struct delayed_work sweep;
	unsigned long sweep_at;		/* while that is pending */
	struct netauth_ruleset *retired;	/* while the namespace exits */

	/* These need no lock. */
	atomic_long_t counters[NETAUTH_COUNTERS];
	struct netauth_audit_limit denials, refusals;
};

extern unsigned int netauth_ns_id;
/* Work that a program or a token can hold up has its own queue, so that servers go on. */
extern struct workqueue_struct *netauth_wq, *netauth_user_wq;

void netauth_ns_sweep_by(struct netauth_ns *ns, unsigned long when);

static inline struct netauth_ns *netauth_ns_of(const struct net *net)
{
	return net_generic(net, netauth_ns_id);
}

/* The same, for a caller that is under RCU already. */
static inline struct netauth_ns *netauth_ns_of_rcu(const struct net *net)
{
	return rcu_dereference(net->gen)->ptr[netauth_ns_id];
}

/* Under RCU or the lock. May be NULL. */
static inline const struct netauth_ruleset *netauth_ns_policy(struct netauth_ns *ns)
{
	return rcu_dereference_check(ns->policy, lockdep_is_held(&ns->lock));
}

static inline void netauth_count(struct netauth_ns *ns, enum netauth_counter counter,
				 long change)
{
	atomic_long_add(change, &ns->counters[counter]);
}

#endif /* _NETAUTH_NS_H */
