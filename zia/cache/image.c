// SPDX-License-Identifier: GPL-2.0-only

#include <linux/sched/signal.h>
#include <linux/suspend.h>

#include "base/compat.h"
#include "base/internals.h"
#include "base/log.h"
#include "base/mount.h"
#include "base/set.h"
#include "gate.h"
#include "image.h"
#include "power.h"

#define FLUSH_LIMIT	(10 * HZ)
#define POLL		(HZ / 4)
/* Longer than a working disk keeps a task asleep. */
#define STUCK_POLLS	8
/* A task that was stuck may need many more requests to fail before it is free. */
#define FAILING_TIME	(2 * HZ)

static atomic_t syncs_begun, syncs_done;
static DECLARE_WAIT_QUEUE_HEAD(synced);

/* One sleep of one task. */
struct sleep {
	pid_t pid;
	unsigned long switches;
};

/* A loop device does not say which file system it serves. */
static void sync_everything(struct work_struct *work)
{
	int number = atomic_inc_return(&syncs_begun);

	ksys_sync_helper();
	atomic_set(&syncs_done, number);
	wake_up_all(&synced);
}

static DECLARE_WORK(syncer, sync_everything);

void zia_images_flush(struct zia_set *set)
{
	int before = atomic_read(&syncs_begun);

	WRITE_ONCE(set->cache.flushing_images, true);
	queue_work(system_dfl_wq, &syncer);
	wait_event_timeout(synced, atomic_read(&syncs_done) - before > 0, FLUSH_LIMIT);
	WRITE_ONCE(set->cache.flushing_images, false);
}

void zia_images_exit(void)
{
	cancel_work_sync(&syncer);
}

/* Nothing tells whose request a loop device is serving, so any task counts. */
static struct sleep find_stuck_task(void)
{
	struct task_struct *process, *task;

	guard(rcu)();
	for_each_process_thread(process, task) {
		if (zia_task_is_stuck(task))
			return (struct sleep){ task->pid, READ_ONCE(task->nvcsw) };
	}
	return (struct sleep){};
}

/*
 * Failing a request may make the image's file system read-only, and drop what was
 * written to it since the departure. So that is left until the machine needs it.
 */
int zia_image_wait(struct zia_set *set, const struct cred *cred)
{
	struct sleep last = {}, now;
	unsigned int polls = 0;
	int err;

	while ((err = zia_gate_check(set, cred)) == -EAGAIN) {
		if (zia_suspend_has_begun() || polls == STUCK_POLLS ||
		    time_before(jiffies, READ_ONCE(set->cache.fail_images_until))) {
			if (polls == STUCK_POLLS)
				WRITE_ONCE(set->cache.fail_images_until, jiffies + FAILING_TIME);
			return zia_eio(d_inode(zia_mount(set->sb)->root),
				       "failing a locked disk image's request, so that a suspend, kill or freeze can go through");
		}
		schedule_timeout_idle(POLL);
		now = find_stuck_task();
		if (now.pid && now.pid == last.pid && now.switches == last.switches)
			polls++;
		else
			polls = 0;
		last = now;
	}
	return err;
}
