/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Waiting for a token on the way back to user space, when the system call has
 * let go of every lock. Both return false if the caller must wait where it is.
 */
#ifndef _ZIA_RESTART_H
#define _ZIA_RESTART_H

#include <linux/types.h>

struct file;
struct vm_fault;
struct zia_set;

/* The caller then returns -ERESTARTNOINTR. @file is on the set's mount. */
bool zia_restart_after_wait(struct zia_set *set, struct file *file);
/* The caller then fails the fault, and the system call starts again in place of giving EFAULT. */
bool zia_restart_after_fault(struct zia_set *set, const struct vm_fault *vmf);

#endif /* _ZIA_RESTART_H */
