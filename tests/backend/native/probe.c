// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>
#include <ucontext.h>

#include "probe.h"

static struct probe *active;

void probe_call(struct probe *probe)
{
	const long *a = probe->arguments;

	probe->result = probe->function(a[0], a[1], a[2], a[3], a[4], a[5]);
}

static void call(void)
{
	probe_call(active);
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
