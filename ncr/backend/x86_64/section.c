// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cache.h>
#include <asm/cpufeature.h>
#include <asm/fpu/api.h>

#include "section.h"

bool ncr_cpu_is_fast __ro_after_init;
bool ncr_cpu_has_clmul __ro_after_init;
bool ncr_twin __ro_after_init;

void ncr_section_init(void)
{
	ncr_cpu_is_fast = boot_cpu_has(X86_FEATURE_AVX2) && boot_cpu_has(X86_FEATURE_BMI2) &&
			  boot_cpu_has(X86_FEATURE_ADX) && boot_cpu_has(X86_FEATURE_POPCNT) &&
			  cpu_has_xfeatures(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM, NULL);
	ncr_cpu_has_clmul = boot_cpu_has(X86_FEATURE_PCLMULQDQ);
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
