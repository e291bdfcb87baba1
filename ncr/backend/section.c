// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cache.h>
#include <linux/errno.h>
#include <linux/minmax.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <asm/cpufeature.h>
#include <asm/fpu/api.h>

#include "section.h"

/* The deepest calls, with room below them for an interrupt's frame or a preemption. */
#define STACK_WIPE_SIZE (THREAD_SIZE * 3 / 8)

/* One for each CPU, owned by whoever is in a section there. The largest user is P-521. */
struct arena {
	u8 memory[20 * SZ_1K];
	size_t used;
} ____cacheline_aligned;

static struct arena __percpu *arenas __ro_after_init;

int ncr_wolf_avx2 __ro_after_init;

int ncr_section_init(void)
{
	/* wolfCrypt's own test overlooks whether the kernel has enabled the registers. */
	ncr_wolf_avx2 = boot_cpu_has(X86_FEATURE_AVX2) && boot_cpu_has(X86_FEATURE_BMI2) &&
			boot_cpu_has(X86_FEATURE_ADX) &&
			cpu_has_xfeatures(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM, NULL);
	arenas = alloc_percpu(struct arena);
	return arenas ? 0 : -ENOMEM;
}

void ncr_section_exit(void)
{
	free_percpu(arenas);
}

void *ncr_section_alloc(unsigned long size)
{
	struct arena *arena = this_cpu_ptr(arenas);

	size = ALIGN(size, 32);
	if (WARN_ON_ONCE(size > sizeof(arena->memory) - arena->used))
		return NULL;
	arena->used += size;
	return arena->memory + arena->used - size;
}

void ncr_section_begin(void)
{
	kernel_fpu_begin();
}

static void wipe_vector_registers(void)
{
	if (ncr_wolf_avx2)
		asm volatile("vzeroall");
	else
		asm volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
			     "pxor %xmm\\n, %xmm\\n\n"
			     ".endr");
}

void ncr_section_end(void)
{
	struct arena *arena = this_cpu_ptr(arenas);

	if (arena->used) {
		memzero_explicit(arena->memory, arena->used);
		arena->used = 0;
	}
	wipe_vector_registers();
	kernel_fpu_end();
}

void ncr_section_yield(void)
{
	ncr_section_end();
	cond_resched();
	ncr_section_begin();
}

/*
 * The kernel has no red zone, so all below the stack pointer is free. Calling
 * memset() would put a live frame there. The registers go first, or an interrupt
 * could save them into what has just been wiped.
 */
noinline int ncr_wipe_stack(int err)
{
	ulong *top = (ulong *)current_stack_pointer;
	ulong *bottom = max(top - STACK_WIPE_SIZE / sizeof(*top), end_of_stack(current) + 1);
	ulong words = top - bottom;

	asm volatile(".irp r, edx, esi, r8d, r9d, r10d, r11d\n"
		     "xor %%\\r, %%\\r\n"
		     ".endr\n"
		     "rep stosq"
		     : "+D" (bottom), "+c" (words), ASM_CALL_CONSTRAINT
		     : "a" (0UL)
		     : "rdx", "rsi", "r8", "r9", "r10", "r11", "cc", "memory");
	return err;
}
