// SPDX-License-Identifier: GPL-2.0-or-later
/* What kernel.c and probe.c need of arm64. */
#include "probe.h"

bool native_has_fast_code(void)
{
	return true;
}

static __thread u64 saved[8] __attribute__((tls_model("initial-exec")));

void native_save_vectors(void)
{
	asm volatile("st4 {v8.d, v9.d, v10.d, v11.d}[0], [%0]\n"
		     "st4 {v12.d, v13.d, v14.d, v15.d}[0], [%1]"
		     : : "r" (saved), "r" (saved + 4) : "memory");
}

void native_restore_vectors(void)
{
	asm volatile("ld4 {v8.d, v9.d, v10.d, v11.d}[0], [%0]\n"
		     "ld4 {v12.d, v13.d, v14.d, v15.d}[0], [%1]"
		     : : "r" (saved), "r" (saved + 4) : "memory");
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
