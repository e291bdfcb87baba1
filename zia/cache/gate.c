// SPDX-License-Identifier: GPL-2.0-only

#include <linux/freezer.h>
#include <linux/sched/signal.h>

#include "age.h"
#include "base/trace.h"
#include "gate.h"
#include "image.h"
#include "power.h"
#include "restart.h"
#include "user.h"

/* A loop device goes on while its image is flushed, and on a local set during a suspend. */
static bool is_flushing_image(const struct zia_set *set)
{
	return current->flags & PF_KTHREAD && READ_ONCE(set->cache.flushing_images);
}

static bool must_await_resume(void)
{
	return unlikely(zia_is_suspending()) && !(current->flags & PF_KTHREAD);
}

bool zia_gate_is_open(const struct zia_set *set)
{
	return (!ncr_set_access(set->ncr, INVALID_UID) || is_flushing_image(set)) &&
	       !must_await_resume();
}

static int check_token(const struct zia_set *set, const struct cred *cred)
{
	int err = zia_user_access(set, cred);

	if (likely(err != -EAGAIN))
		return err;
	if (is_flushing_image(set))
		return 0;
	return zia_user_may_wait(set) ? -EAGAIN : -EACCES;
}

int zia_gate_check(struct zia_set *set, const struct cred *cred)
{
	int err = check_token(set, cred) ?: must_await_resume() ? -EAGAIN : 0;

	if (!err && unlikely(!atomic_read(&set->cache.used)))
		zia_age_start(set);
	return err;
}

static int zia_gate_sleep(struct zia_set *set, const struct cred *cred)
{
	int err;

	while ((err = zia_gate_check(set, cred)) == -EAGAIN) {
		trace_zia_wait(zia_set_number(set), __kuid_val(cred->fsuid));
		if (zia_wait_for_resume() ||
		    wait_event_interruptible(*ncr_set_waitqueue(),
					     check_token(set, cred) != -EAGAIN))
			return -ERESTARTNOINTR;
	}
	return err;
}

/* A cgroup's freezer, unlike the system's, stops a task only on its way out of the kernel. */
static bool must_leave_kernel(void)
{
	return READ_ONCE(current->jobctl) & JOBCTL_TRAP_FREEZE ||
	       (current->flags & PF_IO_WORKER && test_thread_flag(TIF_NOTIFY_SIGNAL));
}

static int zia_gate_poll(struct zia_set *set, const struct cred *cred, bool may_fail)
{
	int err;

	/* A pending signal ends every interruptible wait at once, so from then on this polls. */
	while ((err = zia_gate_sleep(set, cred)) == -ERESTARTNOINTR) {
		if (fatal_signal_pending(current) || (may_fail && must_leave_kernel()))
			return -EINTR;
		set_current_state(TASK_KILLABLE | TASK_FREEZABLE_UNSAFE);
		schedule_timeout(HZ / 10);
	}
	return err;
}

int zia_gate_killable(struct file *file)
{
	return zia_gate_poll(zia_file_set(file), file->f_cred, false);
}

int zia_gate_in_place(struct zia_set *set, const struct cred *cred)
{
	if (current->flags & PF_KTHREAD)
		return zia_image_wait(set, cred);
	return zia_gate_poll(set, cred, true);
}

int zia_gate(struct zia_set *set, const struct cred *cred)
{
	return zia_can_restart() ? zia_gate_sleep(set, cred) : zia_gate_in_place(set, cred);
}

int zia_gate_locked(struct zia_set *set, const struct cred *cred, struct inode *inode)
{
	int err = zia_gate_check(set, cred);

	if (err != -EAGAIN)
		return err;
	inode_unlock(inode);
	err = zia_gate(set, cred);
	inode_lock(inode);
	return err || !zia_can_restart() ? err : restart_syscall();
}

int zia_gate_file(struct zia_set *set, struct file *file)
{
	int err = zia_gate_check(set, file->f_cred);

	/* opendir(3) always sets O_NONBLOCK, and does not mean it. */
	if (err != -EAGAIN || (file->f_flags & O_NONBLOCK && !S_ISDIR(file_inode(file)->i_mode)))
		return err;
	return zia_restart_after_wait(set, file) ? -ERESTARTNOINTR : zia_gate(set, file->f_cred);
}
