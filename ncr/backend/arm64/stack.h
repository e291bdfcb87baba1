/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_STACK_H
#define _NCR_STACK_H

#include <linux/minmax.h>
#include <linux/sched/task_stack.h>
#include <ncr/vectors.h>
#include <asm/stack_pointer.h>

/*
 * All below the stack pointer is free. Calling memset() would put a live frame
 * there. The registers go first, or an interrupt could save them into what has
 * just been wiped.
 */
static __always_inline void ncr_wipe_below(size_t size)
{
	ulong top = current_stack_pointer;
	ulong bottom = ALIGN(max(top - size, (ulong)(end_of_stack(current) + 1)), 16);

	ncr_wipe_saved_vectors();
	asm volatile(".irp n, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17\n"
		     "mov x\\n, xzr\n"
		     ".endr\n"
		     "b 2f\n"
		     "1: stp xzr, xzr, [%0], 16\n"
		     "2: cmp %0, %1\n"
		     "b.lo 1b"
		     : "+r" (bottom)
		     : "r" (top)
		     : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",
		       "x15", "x16", "x17", "cc", "memory");
}

#endif /* _NCR_STACK_H */
