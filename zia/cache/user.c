// SPDX-License-Identifier: GPL-2.0-only
/*
 * A token opens a set for its owner's whole session: her set-user-ID programs,
 * the users of her containers, and the administrator.
 */

#include <linux/audit.h>
#include <linux/cred.h>
#include <linux/moduleparam.h>
#include <linux/user_namespace.h>

#include "base/set.h"
#include "user.h"

static bool waiting = true;

static int set_waiting(const char *value, const struct kernel_param *param)
{
	int err = param_set_bool(value, param);

	wake_up_all(ncr_set_waitqueue());
	return err;
}

static const struct kernel_param_ops waiting_ops = { .set = set_waiting, .get = param_get_bool };

module_param_cb(wait, &waiting_ops, &waiting, 0644);
MODULE_PARM_DESC(wait, "Wait for a token that is away; turned off for a shutdown");

static bool is_root(kuid_t uid)
{
	return uid_eq(uid, GLOBAL_ROOT_UID);
}

/* Root may use whichever token is near. */
static int add_user(int err, const struct zia_set *set, kuid_t uid)
{
	int result = err ? ncr_set_access(set->ncr, is_root(uid) ? INVALID_UID : uid) : 0;

	return result == -EACCES ? err : result;
}

/* Not CAP_SYS_ADMIN, which a file server keeps while it acts for a client. */
static bool overrides_permissions(const struct cred *cred)
{
	return cred->user_ns == &init_user_ns &&
	       (cap_raised(cred->cap_effective, CAP_DAC_OVERRIDE) ||
		cap_raised(cred->cap_effective, CAP_DAC_READ_SEARCH));
}

/*
 * A namespace counts as its maker. But root also makes one just to confine an
 * ordinary user, who keeps her own number there, and gains nothing by it.
 */
static int add_makers(int err, const struct zia_set *set, const struct cred *cred)
{
	kuid_t uid = cred->fsuid;

	for (struct user_namespace *ns = cred->user_ns; err && ns->parent; ns = ns->parent) {
		if (is_root(ns->owner) && from_kuid(ns, uid) == __kuid_val(uid))
			continue;
		uid = ns->owner;
		err = add_user(err, set, uid);
	}
	return err;
}

int zia_user_access(const struct zia_set *set, const struct cred *cred)
{
	int err = add_user(-EACCES, set, cred->fsuid);

	if (likely(!err))
		return 0;
	if (overrides_permissions(cred))
		return add_user(err, set, GLOBAL_ROOT_UID);
	/* A real uid of root is only that of a daemon, which acts for the user in fsuid. */
	if (!is_root(cred->uid))
		err = add_user(err, set, cred->uid);
	return add_makers(err, set, cred);
}

static bool is_member(const struct zia_set *set, kuid_t uid)
{
	return uid_valid(uid) && ncr_set_access(set->ncr, uid) != -EACCES;
}

/* What a member has started waits with her, under sudo too. The system's daemons never do. */
bool zia_user_may_wait(const struct zia_set *set)
{
	if (!READ_ONCE(waiting))
		return false;
	if (current->flags & PF_KTHREAD || is_member(set, audit_get_loginuid(current)))
		return true;
	for (struct user_namespace *ns = current_user_ns(); ns->parent; ns = ns->parent) {
		if (is_member(set, ns->owner))
			return true;
	}

	guard(rcu)();
	for (struct task_struct *task = current; task->pid;
	     task = rcu_dereference(task->real_parent)) {
		if (is_member(set, __task_cred(task)->uid))
			return true;
	}
	return false;
}
