// SPDX-License-Identifier: GPL-2.0-only

#include <linux/freezer.h>
#include <linux/pipe_fs_i.h>
#include <linux/sched/signal.h>

#include "age.h"
#include "gate.h"
#include "set.h"

/* A mutex keeps flags in the low bits of its owner. */
#define MUTEX_OWNER_FLAGS	7UL

int zia_gate_check(struct zia_set *set)
{
	int err = ncr_set_access(set->ncr, current_fsuid());

	if (!err && unlikely(!atomic_read(&set->cache.used)))
		zia_age_start(set);
	return err;
}

int zia_gate(struct zia_set *set)
{
	int err;

	while ((err = zia_gate_check(set)) == -EAGAIN) {
		if (ncr_set_wait(set->ncr, current_fsuid()) == -ERESTARTSYS)
			return -ERESTARTNOINTR;
	}
	return err;
}

int zia_gate_locked(struct zia_set *set, struct inode *inode)
{
	int err = zia_gate_check(set);

	if (err != -EAGAIN)
		return err;
	inode_unlock(inode);
	err = zia_gate(set);
	inode_lock(inode);
	return err ?: restart_syscall();
}

static bool is_ours(struct mutex *lock)
{
	return (atomic_long_read(&lock->owner) & ~MUTEX_OWNER_FLAGS) == (unsigned long)current;
}

/*
 * The VFS may have taken @lock for this call. Whoever queued behind it could be
 * neither killed nor frozen, so it is let go. What it guarded may then change,
 * so the call starts again.
 */
static int wait_without(struct zia_set *set, struct file *file, struct mutex *lock)
{
	int err = zia_gate_check(set);

	/* opendir(3) always sets O_NONBLOCK, and does not mean it. */
	if (err != -EAGAIN || (file->f_flags & O_NONBLOCK && !S_ISDIR(file_inode(file)->i_mode)))
		return err;
	if (!is_ours(lock))
		return zia_gate(set);
	mutex_unlock(lock);
	err = zia_gate(set);
	/* A write gets here after sb_start_write(), which never waits: zia cannot be frozen. */
	mutex_lock_nested(lock, SINGLE_DEPTH_NESTING);
	return err ?: restart_syscall();
}

int zia_gate_file(struct zia_set *set, struct file *file)
{
	return wait_without(set, file, &file->f_pos_lock);
}

int zia_gate_pipe(struct zia_set *set, struct file *file, struct pipe_inode_info *pipe)
{
	return wait_without(set, file, &pipe->mutex);
}

int zia_gate_patiently(struct zia_set *set)
{
	int err;

	/* A pending signal ends every interruptible wait at once, so from then on this polls. */
	while ((err = zia_gate(set)) == -ERESTARTNOINTR) {
		if (fatal_signal_pending(current))
			return -EINTR;
		set_current_state(TASK_KILLABLE | TASK_FREEZABLE_UNSAFE);
		schedule_timeout(HZ / 10);
	}
	return err;
}
