// SPDX-License-Identifier: GPL-2.0-only
/*
 * What is known of a task: the program that it runs, and whose worker it is.
 * A module gets no room in the task, so the few labelled ones are in a table.
 */

#include <linux/rhashtable.h>
#include <linux/sched/signal.h>

#include "label.h"
#include "login.h"
#include "trees.h"

/* Only the task itself changes its label. Others read it under RCU. */
struct label {
	struct rhash_head node;
	const struct task_struct *task;
	u64 program;
	struct netauth_login *login;	/* a reference; set once */
	struct netauth_trees *trees;	/* likewise, or NULL */
	struct rcu_head rcu;
};

static const struct rhashtable_params params = {
	.head_offset = offsetof(struct label, node),
	.key_offset = offsetof(struct label, task),
	.key_len = sizeof_field(struct label, task),
	.automatic_shrinking = true,
};

/* The table exists only while the hooks run, since without them it would go stale. */
static struct rhashtable labels;
static bool started;

static void label_free(void *entry, void *unused)
{
	struct label *label = entry;

	if (label->login)
		netauth_login_put(label->login);
	netauth_trees_put(label->trees);
	kfree_rcu(label, rcu);
}

int netauth_labels_start(void)
{
	int err = rhashtable_init(&labels, &params);

	/* Pairs with labels_usable(). */
	smp_store_release(&started, !err);
	return err;
}

void netauth_labels_stop(void)
{
	WRITE_ONCE(started, false);
	synchronize_rcu();
	rhashtable_free_and_destroy(&labels, label_free, NULL);
}

static bool labels_usable(void)
{
	/* Pairs with netauth_labels_start(). */
	return smp_load_acquire(&started);
}

static struct label *label_find(const struct task_struct *task)
{
	return labels_usable() ? rhashtable_lookup(&labels, &task, params) : NULL;
}

static struct label *label_add(const struct task_struct *task)
{
	struct label *label = labels_usable() ? kzalloc(sizeof(*label), GFP_ATOMIC) : NULL;

	if (!label)
		return NULL;
	label->task = task;
	if (!rhashtable_insert_fast(&labels, &label->node, params))
		return label;
	kfree(label);
	return NULL;
}

u64 netauth_label_program(const struct task_struct *task)
{
	const struct label *label;

	if (!atomic_read(&labels.nelems))
		return 0;
	guard(rcu)();
	label = label_find(task);
	return label ? READ_ONCE(label->program) : 0;
}

bool netauth_label_is_worker(void)
{
	const struct label *label;

	guard(rcu)();
	label = label_find(current);
	return label && label->login;
}

/* If memory is short the task goes without, and so gets no right of the program's. */
void netauth_label_set_program(u64 program)
{
	struct label *label;

	guard(rcu)();
	label = label_find(current) ?: program ? label_add(current) : NULL;
	if (label)
		WRITE_ONCE(label->program, program);
}

int netauth_label_set_worker(struct netauth_login *login, struct netauth_trees *trees)
{
	struct label *label;

	guard(rcu)();
	label = label_find(current) ?: label_add(current);
	if (!label)
		return -ENOMEM;
	WRITE_ONCE(label->login, netauth_login_get(login));
	WRITE_ONCE(label->trees, netauth_trees_get(trees));
	return 0;
}

const struct netauth_trees *netauth_label_trees(const struct task_struct *task)
{
	const struct label *label;

	guard(rcu)();
	label = label_find(task);
	return label ? READ_ONCE(label->trees) : NULL;
}

int netauth_label_inherit(const struct task_struct *child)
{
	const struct label *parent;
	struct label *label;

	guard(rcu)();
	parent = label_find(current);
	if (!parent || !(parent->program || parent->login))
		return 0;
	if (parent->login && READ_ONCE(parent->login->ended))
		return -EKEYREVOKED;
	label = label_add(child);
	if (!label)
		return labels_usable() ? -ENOMEM : 0;
	label->program = parent->program;
	if (parent->login)
		label->login = netauth_login_get(parent->login);
	label->trees = netauth_trees_get(parent->trees);
	return 0;
}

void netauth_label_drop(const struct task_struct *task)
{
	struct label *label;

	guard(rcu)();
	label = label_find(task);
	if (label && !rhashtable_remove_fast(&labels, &label->node, params))
		label_free(label, NULL);
}

/*
 * Kills the workers of every login that has ended. None escapes by forking: a
 * fork that is under way fails on the signal, or puts its child where this walk
 * has yet to come.
 */
void netauth_label_kill_workers(void)
{
	struct task_struct *process, *thread;

	guard(rcu)();
	for_each_process_thread(process, thread) {
		const struct label *label = label_find(thread);
		const struct netauth_login *login = label ? READ_ONCE(label->login) : NULL;

		if (login && READ_ONCE(login->ended))
			send_sig(SIGKILL, thread, 1);
	}
}
