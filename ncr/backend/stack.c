// SPDX-License-Identifier: GPL-2.0-only
/* Wiping what a computation has left on the stack. */
#include "section.h"
#include "stack.h"

/* The deepest calls, with room below them for an interrupt's frame or a preemption. */
#define USUAL_STACK	(THREAD_SIZE * 3 / 8)
#define DEEP_STACK	(THREAD_SIZE * 9 / 16)

noinline int ncr_wipe_stack(int err)
{
	ncr_wipe_below(USUAL_STACK);
	return err;
}

noinline int ncr_wipe_deep_stack(int err)
{
	ncr_wipe_below(DEEP_STACK);
	return err;
}
