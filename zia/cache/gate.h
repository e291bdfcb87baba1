/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who may use a set now, and how the others wait. An open file is checked with
 * the credentials of its opener, and anything else with the caller's.
 *
 * Nobody should wait with a lock held, ours or the kernel's: whoever queued behind
 * it could be neither killed nor frozen. So a system call that can start again does.
 */
#ifndef _ZIA_GATE_H
#define _ZIA_GATE_H

#include <linux/fs.h>
#include <linux/sched.h>

#include "base/inode.h"

/* Kernel threads and io_uring's workers have no system call to start again. */
static inline bool zia_can_restart(void)
{
	return !(current->flags & (PF_KTHREAD | PF_IO_WORKER));
}

/* Whether anyone at all may pass. Never sleeps. */
bool zia_gate_is_open(const struct zia_set *set);
/* 0, -EAGAIN or -EACCES. Never sleeps. Keys age only in sets that are used through this. */
int zia_gate_check(struct zia_set *set, const struct cred *cred);

static inline int zia_gate_check_file(const struct file *file)
{
	return zia_gate_check(zia_file_set(file), file->f_cred);
}

/*
 * These wait for the token, and are for calls that may be repeated. A
 * signal or the freezer gives -ERESTARTNOINTR, if the caller can restart.
 */

/* With no lock held. */
int zia_gate(struct zia_set *set, const struct cred *cred);
/* With @inode's i_rwsem held exclusively. It is dropped for a wait, and then the call restarts. */
int zia_gate_locked(struct zia_set *set, const struct cred *cred, struct inode *inode);
/* For a call on @file, with any locks held: it unwinds first. -EAGAIN if @file is non-blocking. */
int zia_gate_file(struct zia_set *set, struct file *file);

/* For a call that cannot be repeated. -EINTR: it is killed or cancelled, or its cgroup freezes. */
int zia_gate_in_place(struct zia_set *set, const struct cred *cred);
/* For a fault in the kernel. Only a fatal signal gives -EINTR. */
int zia_gate_killable(struct file *file);

#endif /* _ZIA_GATE_H */
