// SPDX-License-Identifier: GPL-2.0-only
/* A network namespace's life, and the changes of its policy. */

#include "client/ticket.h"
#include "core/compat.h"
#include "core/ns.h"
#include "hooks/attach.h"
#include "namespace.h"
#include "policy/limits.h"
#include "server/session.h"
#include "socket/conn.h"

static void sweep_work(struct work_struct *work)
{
	struct netauth_ns *ns = container_of(work, struct netauth_ns, sweep.work);

	guard(netauth)(ns);
	netauth_sessions_sweep(ns);
	netauth_tickets_sweep(ns);
}

/* Returns the old policy, which readers under RCU may still see. */
static struct netauth_ruleset *replace_policy(struct netauth_ns *ns, struct netauth_ruleset *policy)
{
	guard(netauth)(ns);
	policy = rcu_replace_pointer(ns->policy, policy, lockdep_is_held(&ns->lock));
	ns->generation++;
	netauth_sessions_review(ns);
	netauth_tickets_review(ns);
	return policy;
}

static void retire_policy(struct netauth_ruleset *policy)
{
	if (!policy)
		return;
	netauth_policy_free(policy);
	netauth_hooks_put();
}

/* Takes over @policy, which may be NULL, unless it fails. */
int netauth_ns_set_policy(struct netauth_ns *ns, struct netauth_ruleset *policy)
{
	if (policy && !netauth_hooks_get())
		return -ENOLINK;
	policy = replace_policy(ns, policy);
	if (policy)
		synchronize_rcu_expedited();
	retire_policy(policy);
	return 0;
}

static void init_limit(struct netauth_audit_limit *limit)
{
	ratelimit_state_init(&limit->rate, NETAUTH_AUDIT_INTERVAL, NETAUTH_AUDIT_BURST);
	ratelimit_set_flags(&limit->rate, RATELIMIT_MSG_ON_RELEASE);
}

static int __net_init ns_init(struct net *net)
{
	struct netauth_ns *ns = netauth_ns_of(net);

	ns->net = net;
	mutex_init(&ns->lock);
	INIT_LIST_HEAD(&ns->discarded);
	INIT_DELAYED_WORK(&ns->sweep, sweep_work);
	init_limit(&ns->denials);
	init_limit(&ns->refusals);
	return 0;
}

/* An RCU grace period passes between this and the next. */
static void __net_exit ns_pre_exit(struct net *net)
{
	struct netauth_ns *ns = netauth_ns_of(net);

	ns->retired = replace_policy(ns, NULL);
}

static void __net_exit ns_exit(struct net *net)
{
	struct netauth_ns *ns = netauth_ns_of(net);

	cancel_delayed_work_sync(&ns->sweep);
	retire_policy(ns->retired);
}

static struct pernet_operations ns_ops = {
	.init = ns_init,
	.pre_exit = ns_pre_exit,
	.exit = ns_exit,
	.id = &netauth_ns_id,
	.size = sizeof(struct netauth_ns),
};

int __init netauth_namespaces_init(void)
{
	int err = -ENOMEM;

	netauth_wq = alloc_workqueue("netauth", WQ_PERCPU, 0);
	if (!netauth_wq)
		return err;
	netauth_user_wq = alloc_workqueue("netauth_user", WQ_PERCPU, 0);
	if (!netauth_user_wq)
		goto destroy;
	err = register_pernet_subsys(&ns_ops);
	if (!err)
		return 0;
	destroy_workqueue(netauth_user_wq);
destroy:
	destroy_workqueue(netauth_wq);
	return err;
}

void netauth_namespaces_exit(void)
{
	unregister_pernet_subsys(&ns_ops);
	destroy_workqueue(netauth_user_wq);
	destroy_workqueue(netauth_wq);
}
