// SPDX-License-Identifier: GPL-2.0-only
/* Securing everything before the host sleeps, or writes its memory to a disk. */

#include <linux/suspend.h>

#include "power.h"
#include "registry.h"
#include "state.h"

static bool suspending;

bool ncr_power_is_suspending(void)
{
	return READ_ONCE(suspending);
}

static void set_suspending(bool value)
{
	struct ncr_token *token = NULL;

	WRITE_ONCE(suspending, value);
	while (ncr_registry_next(INVALID_UID, &token))
		ncr_token_refresh(token);
}

static int power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	struct ncr_token *token = NULL;

	switch (event) {
	case PM_SUSPEND_PREPARE:
	case PM_HIBERNATION_PREPARE:
	case PM_RESTORE_PREPARE:
		set_suspending(true);
		while (ncr_registry_next(INVALID_UID, &token))
			ncr_token_wait_secured(token);
		return NOTIFY_OK;
	case PM_POST_SUSPEND:
	case PM_POST_HIBERNATION:
	case PM_POST_RESTORE:
		set_suspending(false);
		return NOTIFY_OK;
	default:
		return NOTIFY_DONE;
	}
}

static struct notifier_block power_notifier = { .notifier_call = power_event };

int ncr_power_init(void)
{
	return register_pm_notifier(&power_notifier);
}

void ncr_power_exit(void)
{
	unregister_pm_notifier(&power_notifier);
}
