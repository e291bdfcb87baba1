// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bottom_half.h>
#include <linux/cache.h>
#include <linux/fpu.h>
#include <linux/preempt.h>
#include <asm/cpufeature.h>
#include <asm/cputype.h>

#include "section.h"

bool ncr_cpu_is_fast __ro_after_init;
bool ncr_cpu_has_clmul __ro_after_init;
bool ncr_twin __ro_after_init;

/* These start a 64-bit multiplication only every few cycles. Later cores do two in each. */
static bool has_narrow_multiplier(void)
{
	switch (read_cpuid_id() & MIDR_CPU_MODEL_MASK) {
	case MIDR_CORTEX_A53:
	case MIDR_CORTEX_A55:
	case MIDR_CORTEX_A57:
	case MIDR_CORTEX_A72:
	case MIDR_CORTEX_A73:
	case MIDR_CORTEX_A76:
	case MIDR_NEOVERSE_N1:
		return true;
	default:
		return false;
	}
}

void ncr_section_init(void)
{
	ncr_cpu_is_fast = true;
	ncr_cpu_has_clmul = cpu_have_named_feature(PMULL);
	ncr_twin = has_narrow_multiplier();
}

/* Whoever interrupts a section and wants the vector registers would save ours to memory. */
void ncr_section_begin(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		preempt_disable();
	else
		local_bh_disable();
	kernel_fpu_begin();
}

void ncr_section_end(void)
{
	asm volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
		     "movi v\\n\\().16b, 0\n"
		     ".endr\n"
		     ".irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n"
		     "movi v\\n\\().16b, 0\n"
		     ".endr");
	kernel_fpu_end();
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		preempt_enable();
	else
		local_bh_enable();
}
