/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_ACCESS_H
#define _NETAUTH_ACCESS_H

#include "space.h"

struct netauth_decision {
	bool allowed;
	const struct netauth_rule *rule;	/* NULL for the default */
};

void netauth_subject_of_caller(struct netauth_subject *subject);
struct netauth_decision netauth_decide(const struct netauth_ruleset *policy,
				       const struct netauth_request *request);
int netauth_deny(struct netauth_space *space, const struct netauth_ruleset *policy,
		 const struct netauth_request *request, const struct netauth_rule *rule);
int netauth_enforce(struct netauth_space *space, const struct netauth_request *request);
int netauth_enforce_caller(struct netauth_space *space, enum netauth_right right,
			   const struct netauth_place *place);

#endif /* _NETAUTH_ACCESS_H */
