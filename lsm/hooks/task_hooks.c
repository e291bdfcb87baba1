// SPDX-License-Identifier: GPL-2.0-only
/* The hooks that keep labels, and keep them honest. All run under RCU. */

#include <linux/binfmts.h>
#include <linux/ptrace.h>
#include <linux/security.h>

#include "core/label.h"
#include "core/ns.h"
#include "hooks.h"

/* Whether someone else could choose what the program does: its code, or the files that it opens. */
static bool is_exposed(const struct linux_binprm *bprm)
{
	return bprm->unsafe & (LSM_UNSAFE_PTRACE | LSM_UNSAFE_SHARE) ||
	       current_user_ns() != &init_user_ns ||
	       (task_no_new_privs(current) && seccomp_mode(&current->seccomp));
}

static u64 earned_label(const struct linux_binprm *bprm)
{
	const struct netauth_ruleset *policy;

	policy = netauth_ns_policy(netauth_ns_of(current->nsproxy->net_ns));
	return policy && !is_exposed(bprm) ? netauth_policy_program(policy, bprm->file) : 0;
}

/* A module cannot ask the kernel about another task's capabilities. */
static bool may_trace_anyone(struct task_struct *tracer)
{
	const struct cred *cred;

	guard(rcu)();
	cred = __task_cred(tracer);
	return cred->user_ns == &init_user_ns && cap_raised(cred->cap_effective, CAP_SYS_PTRACE);
}

static int check_tracer(struct task_struct *tracer, const struct task_struct *child, bool attaches)
{
	const struct netauth_trees *trees = netauth_label_trees(tracer);

	/* Otherwise any process of the user's would be a way out of the trees. */
	if (trees && trees != netauth_label_trees(child))
		return -EPERM;
	return attaches && netauth_label_program(child) && !may_trace_anyone(tracer) ? -EPERM : 0;
}

int netauth_hook_bprm_creds_from_file(struct linux_binprm *bprm)
{
	if (earned_label(bprm))
		bprm->secureexec = 1;
	return 0;
}

/* A policy that came after the hook above has not secured this exec. */
int netauth_hook_bprm_committed_creds(const struct linux_binprm *bprm)
{
	netauth_label_set_program(bprm->secureexec ? earned_label(bprm) : 0);
	return 0;
}

int netauth_hook_task_alloc(struct task_struct *task)
{
	return netauth_label_inherit(task);
}

int netauth_hook_task_free(struct task_struct *task)
{
	netauth_label_drop(task);
	return 0;
}

int netauth_hook_ptrace_access_check(struct task_struct *child, unsigned int mode)
{
	return check_tracer(current, child, mode & PTRACE_MODE_ATTACH);
}

int netauth_hook_ptrace_traceme(struct task_struct *parent)
{
	return check_tracer(parent, current, true);
}

/* A personality that the listener registered would give a worker the listener's ids back. */
int netauth_hook_uring_override_creds(const struct cred *new)
{
	return new != current_cred() && netauth_label_is_worker() ? -EPERM : 0;
}
