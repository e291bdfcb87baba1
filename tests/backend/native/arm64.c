// SPDX-License-Identifier: GPL-2.0-or-later
/* What kernel.c and probe.c need of arm64. */
#include "probe.h"

bool native_has_fast_code(void)
{
	return true;
}

bool native_vectors_are_zero(void)
{
	u64 low, high;

	asm volatile(".irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, "
		     "16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n"
		     "orr v0.16b, v0.16b, v\\n\\().16b\n"
		     ".endr\n"
		     "mov %0, v0.d[0]\n"
		     "mov %1, v0.d[1]"
		     : "=r" (low), "=r" (high));
	return !(low | high);
}

long fault_leaves_in_vector_register(void)
{
	kernel_fpu_begin();
	asm volatile("movi v19.16b, 1");
	kernel_fpu_end();
	return 0;
}
