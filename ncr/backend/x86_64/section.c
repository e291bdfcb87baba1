// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cache.h>
#include <linux/minmax.h>
#include <linux/sched/task_stack.h>
#include <asm/cpufeature.h>
#include <asm/fpu/api.h>

#include "section.h"

/* The deepest calls, with room below them for an interrupt's frame or a preemption. */
#define USUAL_STACK	(THREAD_SIZE * 3 / 8)
#define DEEP_STACK	(THREAD_SIZE * 9 / 16)

bool ncr_cpu_is_fast __ro_after_init;
bool ncr_twin __ro_after_init;

void ncr_section_init(void)
{
	ncr_cpu_is_fast = boot_cpu_has(X86_FEATURE_AVX2) && boot_cpu_has(X86_FEATURE_BMI2) &&
			  boot_cpu_has(X86_FEATURE_ADX) && boot_cpu_has(X86_FEATURE_POPCNT) &&
			  cpu_has_xfeatures(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM, NULL);
	ncr_twin = ncr_cpu_is_fast;
}

void ncr_section_begin(void)
{
	kernel_fpu_begin();
}

void ncr_section_end(void)
{
	if (boot_cpu_has(X86_FEATURE_AVX2))
		asm volatile("vzeroall");
	else
		asm volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
			     "pxor %xmm\\n, %xmm\\n\n"
			     ".endr");
	kernel_fpu_end();
}

/*
 * The kernel has no red zone, so all below the stack pointer is free. Calling
 * memset() would put a live frame there. The registers go first, or an interrupt
 * could save them into what has just been wiped.
 */
static __always_inline void wipe_below(size_t size)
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

noinline int ncr_wipe_stack(int err)
{
	wipe_below(USUAL_STACK);
	return err;
}

noinline int ncr_wipe_deep_stack(int err)
{
	wipe_below(DEEP_STACK);
	return err;
}
