// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>
#include <sys/mman.h>

#include "common/memory.h"
#include "common/report.h"
#include "secure-memory.h"

#define STACK_IN_USE (32 * 1024UL)

static void secure_memory_lock(void *memory, size_t size)
{
	if (mlock(memory, size))
		die_errno("cannot keep keys out of swap; raise 'ulimit -l' to 256 or more");
}

void *secure_alloc(size_t size)
{
	void *memory = allocated(sodium_allocarray(1, size));

	secure_memory_lock(memory, size);
	return memset(memory, 0, size);
}

void secure_lock_stack(void)
{
	uint8_t stack[2 * STACK_IN_USE];

	sodium_memzero(stack, sizeof(stack));
	secure_memory_lock(stack, sizeof(stack));
}

void secure_wipe_stack(void)
{
	sodium_stackzero(STACK_IN_USE);
}
