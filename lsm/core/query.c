// SPDX-License-Identifier: GPL-2.0-only
/* Asks the policy a question, without acting on the answer. */

#include <linux/capability.h>
#include <linux/uaccess.h>

#include "access.h"
#include "query.h"

static int read_subject(struct netauth_subject *subject, const struct netauth_query *query)
{
	struct group_info *groups;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (query->group_count > NGROUPS_MAX)
		return -E2BIG;
	*subject = (struct netauth_subject){ KUIDT_INIT(query->uid), INVALID_GID };
	if (query->program) {
		char *path __free(kfree) = strndup_user(u64_to_user_ptr(query->program), PATH_MAX);

		if (IS_ERR(path))
			return PTR_ERR(path);
		subject->program = netauth_program_id(path);
	}

	groups = groups_alloc(query->group_count);
	if (!groups)
		return -ENOMEM;
	if (copy_from_user(groups->gid, u64_to_user_ptr(query->groups),
			   flex_array_size(groups, gid, query->group_count))) {
		put_group_info(groups);
		return -EFAULT;
	}
	subject->groups = groups;
	return 0;
}

/* Unless it fails, the request holds its groups. */
int netauth_query_read(struct netauth_request *request, const struct netauth_query *query)
{
	if (query->flags & ~(NETAUTH_QUERY_SELF | NETAUTH_QUERY_TRIAL) || query->reserved ||
	    query->right >= NETAUTH_RIGHT_COUNT)
		return -EINVAL;
	request->right = query->right;
	request->place.port = query->port;
	memcpy(&request->place.address, query->address, sizeof(query->address));
	if (!(query->flags & NETAUTH_QUERY_SELF))
		return read_subject(&request->subject, query);
	netauth_subject_of_caller(&request->subject, true);
	get_group_info(request->subject.groups);
	return 0;
}

int netauth_query_answer(struct netauth_query *query, const struct netauth_ruleset *policy,
			 const struct netauth_request *request)
{
	struct netauth_decision decision = { .allowed = true };

	if (!policy)
		return -ENOPKG;
	if (request->right >= NETAUTH_FILTERED_RIGHTS ||
	    !netauth_filter_passes(&policy->filters[request->right], request->place.port,
				   request->subject.uid))
		decision = netauth_decide(policy, request);
	query->verdict = decision.allowed ? NETAUTH_ALLOW : NETAUTH_DENY;
	query->rule = decision.rule ? decision.rule - policy->rules : NETAUTH_NO_RULE;
	query->tag = decision.rule ? decision.rule->tag : 0;
	return 0;
}
