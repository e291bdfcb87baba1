// SPDX-License-Identifier: GPL-2.0-only
/* Where, until when and how often a key's secret may be used. tally.c keeps to the rate. */

#include <linux/cgroup.h>
#include <linux/ctype.h>
#include <linux/timekeeping.h>

#include "base/request.h"
#include "key.h"
#include "limits.h"

/* Paths are compared as text, and are shown in the audit log. */
static bool is_cgroup_path(struct ncr_bytes path)
{
	size_t i, name = 1;

	if (path.data[0] != '/')
		return false;
	for (i = 1; i <= path.len; i++) {
		u8 c = i < path.len ? path.data[i] : '/';

		if (!isascii(c) || !isgraph(c) || c == '"')
			return false;
		if (c != '/')
			continue;
		if (i - name <= 2 && !memcmp(path.data + name, "..", i - name))
			return false;
		name = i + 1;
	}
	return true;
}

/* The policy then points into @attrs. */
int ncr_limits_read(struct ncr_request *req, struct ncr_policy *policy,
		    const struct ncr_attrs *attrs)
{
	struct ncr_key_limits *limits = &policy->limits;

	if (attrs->present & ATTR(CGROUP))
		policy->cgroup = ncr_attr_bytes(attrs, NCR_ATTR_CGROUP);
	if (attrs->present & ATTR(LIMITS))
		nla_memcpy(limits, attrs->tb[NCR_ATTR_LIMITS], sizeof(*limits));

	if (policy->cgroup.len && !is_cgroup_path(policy->cgroup))
		return ncr_fail(req, -EINVAL,
				"a cgroup is a path such as /system.slice/web.service, in ASCII with no space or quote");
	if (!limits->rate != !limits->period || limits->rate > NCR_MAX_RATE)
		return ncr_fail(req, -EINVAL, "a rate is 1 to %u uses in a period", NCR_MAX_RATE);
	return 0;
}

bool ncr_limits_any(const struct ncr_policy *policy)
{
	return policy->cgroup.len || policy->limits.last_second || policy->limits.rate ||
	       policy->flags & NCR_KEY_AUDITED;
}

static bool is_within(struct ncr_bytes path, struct ncr_bytes top)
{
	return path.len >= top.len && !memcmp(path.data, top.data, top.len) &&
	       (path.len == top.len || path.data[top.len] == '/');
}

bool ncr_limits_are_wider(const struct ncr_policy *new, const struct ncr_policy *old)
{
	const struct ncr_key_limits *now = &new->limits, *was = &old->limits;

	if (old->flags & ~new->flags & NCR_KEY_AUDITED)
		return true;
	if (old->cgroup.len && !is_within(new->cgroup, old->cgroup))
		return true;
	if (was->last_second && !in_range(now->last_second, 1ULL, was->last_second))
		return true;
	return was->rate && (!in_range(now->rate, 1U, was->rate) ||
			     (u64)now->rate * was->period > (u64)was->rate * now->period);
}

static int depth_of(struct ncr_bytes path)
{
	int depth = 0;

	while (path.len)
		depth += path.data[--path.len] == '/';
	return depth;
}

static noinline_for_stack bool has_path(struct cgroup *cgroup, struct ncr_bytes path)
{
	char found[NCR_MAX_CGROUP + 1];

	return cgroup_path(cgroup, found, sizeof(found)) == path.len &&
	       !memcmp(found, path.data, path.len);
}

/*
 * A service gets a new cgroup at each start, so the path is what counts. Making a path takes a
 * global lock. But a cgroup is never renamed, and its id is never used again.
 */
bool ncr_limits_caller_is_inside(struct ncr_key *key)
{
	struct ncr_bytes path = key->policy.cgroup;
	struct cgroup *ancestor;

	if (!path.len)
		return true;

	guard(rcu)();
	ancestor = cgroup_ancestor(task_dfl_cgroup(current), depth_of(path));
	if (!ancestor)
		return false;
	if (cgroup_id(ancestor) == READ_ONCE(key->cgroup_id))
		return true;
	if (!has_path(ancestor, path))
		return false;
	WRITE_ONCE(key->cgroup_id, cgroup_id(ancestor));
	return true;
}

int ncr_limits_check_date(struct ncr_request *req, const struct ncr_policy *policy)
{
	time64_t last = min_t(u64, policy->limits.last_second, TIME64_MAX);

	if (last && ktime_get_real_seconds() > last)
		return ncr_fail(req, -EKEYEXPIRED, "the key's time ended at %ptTs UTC", &last);
	return 0;
}
