// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cpu.h>
#include <linux/highmem.h>
#include <linux/llist.h>
#include <linux/workqueue.h>

#include "base/compat.h"
#include "base/internals.h"
#include "wipe.h"

#define FIRST_DELAY	(HZ / 50)
#define LATER_DELAY	HZ
#define BURST		256	/* this many new pages do not wait for either delay */

static void wipe_in_worker(struct work_struct *work);

static LLIST_HEAD(held);
static atomic_long_t held_count;
static atomic_t arrivals;
static DEFINE_MUTEX(wiper_lock);	/* so that catching up waits for the worker */
static DECLARE_DELAYED_WORK(wiper, wipe_in_worker);

static long drain_on_cpu(void *unused)
{
	zia_drain_this_cpu();
	return 0;
}

void zia_drain_all_cpus(void)
{
	int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		work_on_cpu(cpu, drain_on_cpu, NULL);
	cpus_read_unlock();
}

void zia_wipe_later(struct folio *folio)
{
	atomic_long_inc(&held_count);
	llist_add((struct llist_node *)&folio->private, &held);
	if (atomic_inc_return(&arrivals) % BURST)
		queue_delayed_work(system_dfl_wq, &wiper, FIRST_DELAY);
	else
		mod_delayed_work(system_dfl_wq, &wiper, 0);
}

/* Returns whether any is still held. */
static bool wipe_free_ones(bool give_up)
{
	struct llist_node *node, *next;
	bool left = false;

	llist_for_each_safe(node, next, llist_del_all(&held)) {
		struct folio *folio = container_of((void **)node, struct folio, private);

		if (folio_ref_count(folio) == 1) {
			clear_highpage(&folio->page);
		} else if (!give_up) {
			llist_add(node, &held);
			left = true;
			continue;
		}
		folio->private = NULL;
		folio_put(folio);
		atomic_long_dec(&held_count);
		cond_resched();
	}
	return left;
}

void zia_wipe_catch_up(void)
{
	mutex_lock(&wiper_lock);
	if (wipe_free_ones(false)) {
		zia_drain_all_cpus();
		if (wipe_free_ones(false))
			queue_delayed_work(system_dfl_wq, &wiper, LATER_DELAY);
	}
	mutex_unlock(&wiper_lock);
}

static void wipe_in_worker(struct work_struct *work)
{
	zia_wipe_catch_up();
}

unsigned long zia_wipe_backlog(void)
{
	return atomic_long_read(&held_count);
}

void zia_wipe_exit(void)
{
	disable_delayed_work_sync(&wiper);
	zia_drain_all_cpus();
	wipe_free_ones(true);
}
