// SPDX-License-Identifier: GPL-2.0-only
/* Commits the fault that is written to its parameter. Only the debug kernel notices these. */
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>

/* The compiler cannot know that they stay as they are. */
static unsigned int too_far = 40;
static void *block;

static void use_after_free(void)
{
	WRITE_ONCE(block, kzalloc(32, GFP_KERNEL | __GFP_NOFAIL));
	kfree(READ_ONCE(block));
	WRITE_ONCE(too_far, too_far | (*(u8 *)READ_ONCE(block) & 1));
}

static void shift_too_far(void)
{
	WRITE_ONCE(block, (void *)(unsigned long)(1U << READ_ONCE(too_far)));
}

static void lock_both(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

static void invert_locks(void)
{
	static DEFINE_MUTEX(one);
	static DEFINE_MUTEX(other);

	lock_both(&one, &other);
	lock_both(&other, &one);
}

static void sleep_in_atomic(void)
{
	preempt_disable();
	might_sleep();
	preempt_enable();
}

/* Several, since a stale pointer on some stack can hide one. */
static void leak(void)
{
	for (int i = 0; i < 8; i++)
		WRITE_ONCE(block, kzalloc(777, GFP_KERNEL));
}

static const struct {
	const char *name;
	void (*commit)(void);
} faults[] = {
	{ "use-after-free",	use_after_free },
	{ "shift",		shift_too_far },
	{ "lock-order",		invert_locks },
	{ "atomic-sleep",	sleep_in_atomic },
	{ "leak",		leak },
};

static int commit(const char *name, const struct kernel_param *parameter)
{
	for (int i = 0; i < ARRAY_SIZE(faults); i++) {
		if (sysfs_streq(name, faults[i].name)) {
			faults[i].commit();
			return 0;
		}
	}
	return -EINVAL;
}

static const struct kernel_param_ops commit_ops = { .set = commit };
module_param_cb(fault, &commit_ops, NULL, 0200);
MODULE_PARM_DESC(fault, "use-after-free, shift, lock-order, atomic-sleep or leak");

MODULE_DESCRIPTION("Deliberate faults for testing the debug kernel's checks");
MODULE_LICENSE("GPL");
