// SPDX-License-Identifier: GPL-2.0-only

#include <linux/suspend.h>
#include <trace/events/power.h>

#include "power.h"

bool zia_suspending __read_mostly;
static bool syncing_to_suspend;
static DECLARE_WAIT_QUEUE_HEAD(resumed);
static void (*secure_volumes)(void);

bool zia_suspend_has_begun(void)
{
	return zia_is_suspending() || READ_ONCE(syncing_to_suspend);
}

int zia_wait_for_resume(void)
{
	return wait_event_interruptible(resumed, !zia_is_suspending());
}

/* A suspend syncs before it tells any notifier, and only this tracepoint shows it. */
static void on_suspend_step(void *unused, const char *step, int value, bool start)
{
	if (!strcmp(step, "sync_filesystems"))
		WRITE_ONCE(syncing_to_suspend, start);
}

static int on_power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	switch (event) {
	case PM_SUSPEND_PREPARE:
	case PM_HIBERNATION_PREPARE:
		WRITE_ONCE(zia_suspending, true);
		secure_volumes();
		return NOTIFY_OK;
	case PM_POST_SUSPEND:
	case PM_POST_HIBERNATION:
		WRITE_ONCE(zia_suspending, false);
		wake_up_all(&resumed);
		return NOTIFY_OK;
	default:
		return NOTIFY_DONE;
	}
}

/* After ncr.ko's, so that images on a token's volume are flushed before their requests fail. */
static struct notifier_block power_notifier = { .notifier_call = on_power_event, .priority = -1 };

int zia_power_init(void (*secure)(void))
{
	int err;

	secure_volumes = secure;
	err = register_pm_notifier(&power_notifier);
	if (err)
		return err;
	err = register_trace_suspend_resume(on_suspend_step, NULL);
	if (err)
		unregister_pm_notifier(&power_notifier);
	return err;
}

void zia_power_exit(void)
{
	unregister_trace_suspend_resume(on_suspend_step, NULL);
	tracepoint_synchronize_unregister();
	unregister_pm_notifier(&power_notifier);
}
