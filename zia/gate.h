/* SPDX-License-Identifier: GPL-2.0-only */
/* Who may use a set now, and how the others wait. */
#ifndef _ZIA_GATE_H
#define _ZIA_GATE_H

#include <linux/fs.h>

struct zia_set;

/* 0, -EAGAIN or -EACCES. Never sleeps. Keys age only in sets that are used through this. */
int zia_gate_check(struct zia_set *set);

/*
 * These wait for the caller's token, and are for calls that have had no effect
 * yet. A signal or the freezer gives -ERESTARTNOINTR.
 */

/* With no lock held. */
int zia_gate(struct zia_set *set);
/* With @inode's i_rwsem held exclusively. It is dropped for a wait, and then the call restarts. */
int zia_gate_locked(struct zia_set *set, struct inode *inode);
/* For a call on @file: -EAGAIN if that is non-blocking. Lets go of f_pos_lock in the same way. */
int zia_gate_file(struct zia_set *set, struct file *file);
/* The same, and also lets go of @pipe's lock. */
int zia_gate_pipe(struct zia_set *set, struct file *file, struct pipe_inode_info *pipe);

/* For a call that cannot restart. It may be frozen, and only a fatal signal gives -EINTR. */
int zia_gate_patiently(struct zia_set *set);

#endif /* _ZIA_GATE_H */
