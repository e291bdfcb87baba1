/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who may use a set now, and how the others wait.
 *
 * Nobody should wait with a lock held, ours or the kernel's: whoever queued behind
 * it could be neither killed nor frozen. So a system call that can start again does.
 */
#ifndef _ZIA_GATE_H
#define _ZIA_GATE_H

#include <linux/fs.h>
#include <linux/sched.h>

struct zia_set;

/* Kernel threads and io_uring's workers have no system call to start again. */
static inline bool zia_can_restart(void)
{
	return !(current->flags & (PF_KTHREAD | PF_IO_WORKER));
}

/* 0, -EAGAIN or -EACCES. Never sleeps. Keys age only in sets that are used through this. */
int zia_gate_check(struct zia_set *set);

/*
 * These wait for the caller's token, and are for calls that may be repeated. A
 * signal or the freezer gives -ERESTARTNOINTR, if the caller can restart.
 */

/* With no lock held. */
int zia_gate(struct zia_set *set);
/* With @inode's i_rwsem held exclusively. It is dropped for a wait, and then the call restarts. */
int zia_gate_locked(struct zia_set *set, struct inode *inode);
/* For a call on @file, with any locks held: it unwinds first. -EAGAIN if @file is non-blocking. */
int zia_gate_file(struct zia_set *set, struct file *file);

/* For a call that cannot be repeated. -EINTR: it is killed or cancelled, or its cgroup freezes. */
int zia_gate_in_place(struct zia_set *set);
/* For a fault in the kernel. Only a fatal signal gives -EINTR. */
int zia_gate_killable(struct zia_set *set);

#endif /* _ZIA_GATE_H */
