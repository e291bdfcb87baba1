// SPDX-License-Identifier: GPL-2.0-only
/*
 * Changing user. A module cannot make a user's accounting structures, so the
 * administrator's helper really becomes each user once, and they are taken from there.
 */

#include <linux/fdtable.h>
#include <linux/fs_struct.h>
#include <linux/key.h>
#include <linux/sched/signal.h>
#include <linux/user_namespace.h>

#include "core/internals.h"
#include "credentials.h"

static bool has_root_id(const struct cred *cred)
{
	for (int i = 0; i < cred->group_info->ngroups; i++)
		if (gid_eq(cred->group_info->gid[i], GLOBAL_ROOT_GID))
			return true;
	return uid_eq(cred->uid, GLOBAL_ROOT_UID) || gid_eq(cred->gid, GLOBAL_ROOT_GID);
}

/* Records the caller's under its real uid. */
int netauth_credentials_add(struct xarray *creds)
{
	const struct cred *cred = current_cred();
	void *old;

	if (cred->user_ns != &init_user_ns)
		return -EPERM;
	if (has_root_id(cred))
		return -EINVAL;
	old = xa_store(creds, __kuid_val(cred->uid), (void *)get_cred(cred), GFP_KERNEL);
	put_cred(xa_is_err(old) ? cred : old);
	return xa_err(old);
}

void netauth_credentials_free(struct xarray *creds)
{
	const struct cred *cred;
	unsigned long uid;

	xa_for_each(creds, uid, cred)
		put_cred(cred);
	xa_destroy(creds);
}

/* A reader of /proc counts as a user of the memory too, so look for a task. */
static bool shares_memory(void)
{
	struct task_struct *process, *thread;

	if (atomic_read(&current->mm->mm_users) == 1)
		return false;
	guard(rcu)();
	for_each_process_thread(process, thread)
		if (thread != current && READ_ONCE(thread->mm) == current->mm)
			return true;
	return false;
}

/* Whoever could steer the caller would become the user with it. */
int netauth_credentials_may_change(void)
{
	if (current_user_ns() != &init_user_ns || current_cred() != current_real_cred())
		return -EPERM;
	if (current->ptrace || !thread_group_empty(current) || shares_memory() ||
	    atomic_read(&current->files->count) > 1 || READ_ONCE(current->fs->users) > 1)
		return -EBUSY;
	return 0;
}

static void drop_key(struct key **key)
{
	key_put(*key);
	*key = NULL;
}

/* The caller's own, so that its sandbox stays, with the ids of @account and no privilege. */
struct cred *netauth_credentials_prepare(const struct cred *account)
{
	struct cred *cred = prepare_creds();

	if (!cred)
		return NULL;
	if (netauth_cred_set_accounting(cred, account)) {
		abort_creds(cred);
		return NULL;
	}

	set_groups(cred, account->group_info);
	cred->uid = account->uid;
	cred->euid = account->uid;
	cred->suid = account->uid;
	cred->fsuid = account->uid;
	cred->gid = account->gid;
	cred->egid = account->gid;
	cred->sgid = account->gid;
	cred->fsgid = account->gid;
	cap_clear(cred->cap_permitted);
	cap_clear(cred->cap_effective);
	cap_clear(cred->cap_inheritable);
	cap_clear(cred->cap_ambient);
	drop_key(&cred->session_keyring);
	drop_key(&cred->process_keyring);
	drop_key(&cred->thread_keyring);
	drop_key(&cred->request_key_auth);
	return cred;
}

void netauth_credentials_commit(struct cred *cred)
{
	int parent_death_signal = current->pdeath_signal;

	commit_creds(cred);
	current->pdeath_signal = parent_death_signal;
}
