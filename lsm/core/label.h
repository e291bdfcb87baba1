/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_LABEL_H
#define _NETAUTH_LABEL_H

#include <linux/types.h>

struct netauth_login;
struct netauth_trees;
struct task_struct;

int netauth_labels_start(void);
void netauth_labels_stop(void);

/* None of these sleeps. */
u64 netauth_label_program(const struct task_struct *task);
bool netauth_label_is_worker(void);
void netauth_label_set_program(u64 program);
int netauth_label_set_worker(struct netauth_login *login, struct netauth_trees *trees);
/* NULL if it has none. Those of another task are only for comparing. */
const struct netauth_trees *netauth_label_trees(const struct task_struct *task);
int netauth_label_inherit(const struct task_struct *child);
void netauth_label_drop(const struct task_struct *task);
void netauth_label_kill_workers(void);

#endif /* _NETAUTH_LABEL_H */
