/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_STACK_H
#define _NCR_STACK_H

#include <linux/minmax.h>
#include <linux/sched/task_stack.h>

/*
 * The kernel has no red zone, so all below the stack pointer is free. Calling
 * memset() would put a live frame there. The registers go first, or an interrupt
 * could save them into what has just been wiped.
 */
static __always_inline void ncr_wipe_below(size_t size)
{
	ulong *top = (ulong *)current_stack_pointer;
	ulong *bottom = max(top - size / sizeof(*top), end_of_stack(current) + 1);
	ulong words = top - bottom;

	asm volatile(".irp r, edx, esi, r8d, r9d, r10d, r11d\n"
		     "xor %%\\r, %%\\r\n"
		     ".endr\n"
		     "rep stosq"
		     : "+D" (bottom), "+c" (words), ASM_CALL_CONSTRAINT
		     : "a" (0UL)
		     : "rdx", "rsi", "r8", "r9", "r10", "r11", "cc", "memory");
}

#endif /* _NCR_STACK_H */
