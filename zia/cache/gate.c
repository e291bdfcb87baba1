// SPDX-License-Identifier: GPL-2.0-only

#include <linux/freezer.h>
#include <linux/sched/signal.h>

#include "age.h"
#include "base/set.h"
#include "base/trace.h"
#include "gate.h"
#include "image.h"
#include "power.h"
#include "restart.h"

int zia_gate_check(struct zia_set *set)
{
	int err = ncr_set_access(set->ncr, current_fsuid());

	/* A loop device goes on while its image is flushed, and on a local set during a suspend. */
	if (unlikely(current->flags & PF_KTHREAD)) {
		if (err == -EAGAIN && READ_ONCE(set->cache.flushing_images))
			err = 0;
	} else if (unlikely(zia_is_suspending())) {
		err = err ?: -EAGAIN;
	}
	if (!err && unlikely(!atomic_read(&set->cache.used)))
		zia_age_start(set);
	return err;
}

static int zia_gate_sleep(struct zia_set *set)
{
	int err;

	while ((err = zia_gate_check(set)) == -EAGAIN) {
		trace_zia_wait(zia_set_number(set), __kuid_val(current_fsuid()));
		if (zia_wait_for_resume() ||
		    ncr_set_wait(set->ncr, current_fsuid()) == -ERESTARTSYS)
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

static int zia_gate_poll(struct zia_set *set, bool may_fail)
{
	int err;

	/* A pending signal ends every interruptible wait at once, so from then on this polls. */
	while ((err = zia_gate_sleep(set)) == -ERESTARTNOINTR) {
		if (fatal_signal_pending(current) || (may_fail && must_leave_kernel()))
			return -EINTR;
		set_current_state(TASK_KILLABLE | TASK_FREEZABLE_UNSAFE);
		schedule_timeout(HZ / 10);
	}
	return err;
}

int zia_gate_killable(struct zia_set *set)
{
	return zia_gate_poll(set, false);
}

int zia_gate_in_place(struct zia_set *set)
{
	return current->flags & PF_KTHREAD ? zia_image_wait(set) : zia_gate_poll(set, true);
}

int zia_gate(struct zia_set *set)
{
	return zia_can_restart() ? zia_gate_sleep(set) : zia_gate_in_place(set);
}

int zia_gate_locked(struct zia_set *set, struct inode *inode)
{
	int err = zia_gate_check(set);

	if (err != -EAGAIN)
		return err;
	inode_unlock(inode);
	err = zia_gate(set);
	inode_lock(inode);
	return err || !zia_can_restart() ? err : restart_syscall();
}

int zia_gate_file(struct zia_set *set, struct file *file)
{
	int err = zia_gate_check(set);

	/* opendir(3) always sets O_NONBLOCK, and does not mean it. */
	if (err != -EAGAIN || (file->f_flags & O_NONBLOCK && !S_ISDIR(file_inode(file)->i_mode)))
		return err;
	return zia_restart_after_wait(set, file) ? -ERESTARTNOINTR : zia_gate(set);
}
