/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ways to call a function and watch it. One thread at a time. */
#ifndef NATIVE_PROBE_H
#define NATIVE_PROBE_H

#include "kernel.h"

/* backend.py has the same layout. */
struct probe {
	long (*function)(long a, long b, long c, long d, long e, long f);
	long arguments[6];
	long result;
	u64 steps, path;
};

void probe_call(struct probe *probe);

/* Calls it on a stack that the caller can read afterwards. */
void probe_on_stack(struct probe *probe, void *stack, size_t size);

/*
 * Calls it an instruction at a time. After each one in this library, overwrites
 * what lies below the stack pointer, as an interrupt in the kernel would, counts
 * it in steps, and hashes its address into path.
 */
void probe_stepping(struct probe *probe);

/* Faults for the probes to find. The first returns its argument. */
long fault_uses_red_zone(long value);
long fault_branches(long secret);
long fault_leaves_in_vector_register(void);

#endif /* NATIVE_PROBE_H */
