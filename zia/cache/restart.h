/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Waiting for a token on the way back to user space, when the system call has
 * let go of every lock. The first two return false if the caller must wait where it is.
 */
#ifndef _ZIA_RESTART_H
#define _ZIA_RESTART_H

#include <linux/fs_struct.h>
#include <linux/sched.h>
#include <linux/types.h>

struct file;
struct vm_fault;
struct zia_set;

/* The caller then returns -ERESTARTNOINTR. @file is on the set's mount. */
bool zia_restart_after_wait(struct zia_set *set, struct file *file);
/* The caller then fails the fault, and the system call starts again in place of giving EFAULT. */
bool zia_restart_after_fault(struct zia_set *set, const struct vm_fault *vmf);

/*
 * A shell looks at "." before it runs any command, 'zia unlock' too, and ->permission() is not
 * told which name comes next. So a search of the working directory is let through, and a call
 * that goes on to a name restarts. For that, this is restart_syscall() with a wait on the way out.
 */
int zia_restart_in_cwd(void);

static inline bool zia_is_cwd(const struct dentry *dentry)
{
	/* A hint, which another thread can outdate at once. */
	return current->fs && data_race(current->fs->pwd.dentry) == dentry;
}

#endif /* _ZIA_RESTART_H */
