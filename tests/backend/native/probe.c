// SPDX-License-Identifier: GPL-2.0-or-later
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

static void call(void)
{
	const long *a = active->arguments;

	active->result = active->function(a[0], a[1], a[2], a[3], a[4], a[5]);
}

void probe_on_stack(struct probe *probe, void *stack, size_t size)
{
	ucontext_t caller, callee;

	active = probe;
	if (getcontext(&callee))
		abort();
	callee.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = size };
	callee.uc_link = &caller;
	makecontext(&callee, call, 0);
	if (swapcontext(&caller, &callee))
		abort();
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
	call();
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
