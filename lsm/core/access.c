// SPDX-License-Identifier: GPL-2.0-only
/* Who may do what. netauth_decide() has each request that the policy's filter does not pass. */

#include "access.h"
#include "audit.h"

#define GRANTED_ONLY	(BIT(NETAUTH_RIGHT_AUTHENTICATE) | BIT(NETAUTH_RIGHT_SET_USER) | \
			 BIT(NETAUTH_RIGHT_LOGIN))
#define SERVING		(BIT(NETAUTH_RIGHT_BIND_TCP) | BIT(NETAUTH_RIGHT_ACCEPT))

bool netauth_default_allows(const struct netauth_ruleset *policy,
			    const struct netauth_request *request)
{
	if (BIT(request->right) & SERVING)
		return !netauth_policy_service(policy, request->place.port);
	return !(BIT(request->right) & GRANTED_ONLY);
}

/* Logs a denial, and returns the error unless the policy is permissive. */
int netauth_deny(struct netauth_ns *ns, const struct netauth_ruleset *policy,
		 const struct netauth_request *request, const struct netauth_rule *rule)
{
	bool waived = policy->head.flags & NETAUTH_POLICY_PERMISSIVE &&
		      request->right != NETAUTH_RIGHT_SET_USER;

	netauth_count(ns, NETAUTH_COUNT_DENIED, 1);
	netauth_audit_deny(ns, request, rule ? rule->tag : 0, waived);
	return waived ? 0 : -EACCES;
}

/* Never sleeps. */
int netauth_enforce(struct netauth_ns *ns, const struct netauth_request *request)
{
	const struct netauth_ruleset *policy;
	struct netauth_decision decision;

	guard(rcu)();
	policy = netauth_ns_policy(ns);
	if (!policy)
		return BIT(request->right) & GRANTED_ONLY ? -EACCES : 0;
	decision = netauth_decide(policy, request);
	return decision.allowed ? 0 : netauth_deny(ns, policy, request, decision.rule);
}

int netauth_enforce_caller(struct netauth_ns *ns, enum netauth_right right,
			   const struct netauth_place *place)
{
	struct netauth_request request;

	request.right = right;
	request.place = *place;
	netauth_subject_of_caller(&request.subject, true);
	return netauth_enforce(ns, &request);
}
