/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_QUERY_H
#define _NETAUTH_QUERY_H

#include "policy/policy.h"

int netauth_query_read(struct netauth_request *request, const struct netauth_query *query);
int netauth_query_answer(struct netauth_query *query, const struct netauth_ruleset *policy,
			 const struct netauth_request *request);

#endif /* _NETAUTH_QUERY_H */
