// SPDX-License-Identifier: GPL-2.0-or-later
/* What kernel.c and probe.c need of x86-64, and the stepping, which only it can do to itself. */
#include <cpuid.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>
#include <x86intrin.h>

#include "probe.h"

#define RED_ZONE_SIZE 128
#define TRAP_FLAG 0x100

/* The linker's bounds of this library's code. */
extern const char library_start[] asm("__ehdr_start") __attribute__((visibility("hidden")));
extern const char library_end[] asm("__etext") __attribute__((visibility("hidden")));

static struct probe *active;

static bool has_fast_code;

/* Once, since a virtual machine takes microseconds over CPUID. */
__attribute__((constructor)) static void find_features(void)
{
	unsigned int a, b = 0, c, d;

	__builtin_cpu_init();
	__get_cpuid_count(7, 0, &a, &b, &c, &d);
	has_fast_code = __builtin_cpu_supports("avx2") && b & bit_BMI2 && b & bit_ADX;
}

bool native_has_fast_code(void)
{
	return has_fast_code;
}

bool native_vectors_are_zero(void)
{
	u64 low, high;

	asm volatile(".irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
		     "por %%xmm\\n, %%xmm0\n"
		     ".endr\n"
		     "movq %%xmm0, %0\n"
		     "psrldq $8, %%xmm0\n"
		     "movq %%xmm0, %1"
		     : "=r" (low), "=r" (high));
	return !(low | high);
}

static void step(int number __attribute__((unused)), siginfo_t *info, void *context)
{
	const char *address = info->si_addr;
	u8 *stack;

	if (address < library_start || address >= library_end)
		return;
	memcpy(&stack, &((ucontext_t *)context)->uc_mcontext.gregs[REG_RSP], sizeof(stack));
	memset(stack - RED_ZONE_SIZE, 0xcc, RED_ZONE_SIZE);
	active->steps++;
	active->path = (active->path ^ (u64)(address - library_start)) * 0x100000001b3;
}

void probe_stepping(struct probe *probe)
{
	static u8 handler_stack[SZ_64K];
	struct sigaction action = { .sa_sigaction = step, .sa_flags = SA_SIGINFO | SA_ONSTACK };
	stack_t stack = { .ss_sp = handler_stack, .ss_size = sizeof(handler_stack) };
	struct sigaction old_action;
	stack_t old_stack;

	active = probe;
	if (sigaltstack(&stack, &old_stack) || sigaction(SIGTRAP, &action, &old_action))
		abort();
	__writeeflags(__readeflags() | TRAP_FLAG);
	probe_call(probe);
	__writeeflags(__readeflags() & ~TRAP_FLAG);
	if (sigaction(SIGTRAP, &old_action, NULL) || sigaltstack(&old_stack, NULL))
		abort();
}

long fault_uses_red_zone(long value)
{
	asm volatile("mov %0, -8(%%rsp); mov -8(%%rsp), %0" : "+r" (value));
	return value;
}

long fault_branches(long secret)
{
	if (secret & 1)
		asm volatile("nop");
	return 0;
}

long fault_leaves_in_vector_register(void)
{
	kernel_fpu_begin();
	asm volatile("pcmpeqd %xmm9, %xmm9");
	kernel_fpu_end();
	return 0;
}
