// SPDX-License-Identifier: GPL-2.0-only
/* A network namespace's life, and the changes of its policy. */

#include "client/ticket.h"
#include "core/space.h"
#include "hooks/attach.h"
#include "namespace.h"
#include "policy/limits.h"
#include "server/session.h"
#include "socket/conn.h"

static void sweep_work(struct work_struct *work)
{
	struct netauth_space *space = container_of(work, struct netauth_space, sweep_work.work);

	guard(netauth)(space);
	netauth_sessions_sweep(space);
	netauth_tickets_sweep(space);
}

/* Returns the old policy, which readers under RCU may still see. */
static struct netauth_ruleset *replace_policy(struct netauth_space *space, struct netauth_ruleset *policy)
{
	guard(netauth)(space);
	policy = rcu_replace_pointer(space->policy, policy, lockdep_is_held(&space->lock));
	space->generation++;
	netauth_sessions_review(space);
	netauth_tickets_review(space);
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
int netauth_space_set_policy(struct netauth_space *space, struct netauth_ruleset *policy)
{
	if (policy && !netauth_hooks_get())
		return -ENOLINK;
	policy = replace_policy(space, policy);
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

static int __net_init space_init(struct net *net)
{
	struct netauth_space *space = netauth_space_of(net);

	space->net = net;
	mutex_init(&space->lock);
	INIT_LIST_HEAD(&space->discarded);
	INIT_DELAYED_WORK(&space->sweep, sweep_work);
	init_limit(&space->denials);
	init_limit(&space->refusals);
	return 0;
}

/* An RCU grace period passes between this and the next. */
static void __net_exit space_pre_exit(struct net *net)
{
	struct netauth_space *space = netauth_space_of(net);

	space->retired = replace_policy(space, NULL);
}

static void __net_exit space_exit(struct net *net)
{
	struct netauth_space *space = netauth_space_of(net);

	cancel_delayed_work_sync(&space->sweep);
	retire_policy(space->retired);
}

static struct pernet_operations space_ops = {
	.init = space_init,
	.pre_exit = space_pre_exit,
	.exit = space_exit,
	.id = &netauth_space_id,
	.size = sizeof(struct netauth_space),
};

int __init netauth_spaces_init(void)
{
	int err = -ENOMEM;

	netauth_wq = alloc_workqueue("netauth", 0, 0);
	if (!netauth_wq)
		return err;
	netauth_user_wq = alloc_workqueue("netauth_user", 0, 0);
	if (!netauth_user_wq)
		goto destroy;
	err = register_pernet_subsys(&space_ops);
	if (!err)
		return 0;
	destroy_workqueue(netauth_user_wq);
destroy:
	destroy_workqueue(netauth_wq);
	return err;
}

void netauth_spaces_exit(void)
{
	unregister_pernet_subsys(&space_ops);
	destroy_workqueue(netauth_user_wq);
	destroy_workqueue(netauth_wq);
}
