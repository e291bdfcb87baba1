/* SPDX-License-Identifier: GPL-2.0-only */
/* What depends on the kernel's private parts. Documentation/porting.md says why each is needed. */
#ifndef _ZIA_INTERNALS_H
#define _ZIA_INTERNALS_H

#include <linux/fs.h>

/* Fails if the running kernel is not as these assume. */
int zia_internals_check(void);

/* Whether the caller holds @lock. */
bool zia_mutex_is_ours(struct mutex *lock);

/* For a name that is too long to lie in its dentry. */
bool zia_name_has_one_holder(const struct qstr *name);

/* Whether the caller has a descriptor for @inode, and so may be the one who has locked it. */
bool zia_caller_has_open(const struct inode *inode);
/* Whether the caller is inside a system call, and not on its way out of one. */
bool zia_syscall_is_running(void);
/* For work that runs as a system call returns: has the program make that call again. */
void zia_syscall_restart(struct pt_regs *regs);
/* Whether @task sleeps where neither its fatal signal nor the freezer can reach it. */
bool zia_task_is_stuck(struct task_struct *task);

/* A new page waits in a batch of its CPU, with a reference, before it joins the LRU lists. */
void zia_drain_this_cpu(void);
/* Makes writeback visit the mapping, though @folio is clean. */
void zia_folio_tag_dirty(struct folio *folio);

#endif /* _ZIA_INTERNALS_H */
