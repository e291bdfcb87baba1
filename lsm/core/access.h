/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_ACCESS_H
#define _NETAUTH_ACCESS_H

#include "label.h"
#include "ns.h"
#include "trace.h"

struct netauth_decision {
	bool allowed;
	const struct netauth_rule *rule;	/* NULL for the default */
};

bool netauth_default_allows(const struct netauth_ruleset *policy,
			    const struct netauth_request *request);
int netauth_deny(struct netauth_ns *ns, const struct netauth_ruleset *policy,
		 const struct netauth_request *request, const struct netauth_rule *rule);
int netauth_enforce(struct netauth_ns *ns, const struct netauth_request *request);
int netauth_enforce_caller(struct netauth_ns *ns, enum netauth_right right,
			   const struct netauth_place *place);

/* The groups are borrowed from the caller's credentials. */
static inline void netauth_subject_of_caller(struct netauth_subject *subject, bool with_program)
{
	const struct cred *cred = current_cred();

	subject->uid = cred->euid;
	subject->gid = cred->egid;
	subject->groups = cred->group_info;
	subject->program = with_program ? netauth_label_program(current) : 0;
}

static inline struct netauth_decision netauth_decide(const struct netauth_ruleset *policy,
						     const struct netauth_request *request)
{
	unsigned int number = netauth_index_find(&policy->index, request);
	struct netauth_decision decision = {};

	if (number == NETAUTH_NO_MATCH) {
		decision.allowed = netauth_default_allows(policy, request);
	} else {
		decision.rule = &policy->rules[number];
		decision.allowed = decision.rule->verdict == NETAUTH_ALLOW;
	}
	trace_netauth_decision(request->right, __kuid_val(request->subject.uid),
			       request->place.port, decision.allowed);
	return decision;
}

#endif /* _NETAUTH_ACCESS_H */
