/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of kernel.h that is particular to arm64. */
#ifndef NATIVE_ARM64_H
#define NATIVE_ARM64_H

#ifdef __ASSEMBLER__
#define SYM_FUNC_START(name) .globl name; .type name, %function; name:
#define SYM_FUNC_END(name) .size name, . - name
#define emit_aarch64_feature_1_and
#else
#define current_stack_pointer ({ ulong sp; asm volatile("mov %0, sp" : "=r" (sp)); sp; })

enum {
	MIDR_CORTEX_A53, MIDR_CORTEX_A55, MIDR_CORTEX_A57, MIDR_CORTEX_A72, MIDR_CORTEX_A73,
	MIDR_CORTEX_A76, MIDR_NEOVERSE_N1, MIDR_NEOVERSE_V1, MIDR_CPU_MODEL_MASK = 0xff
};

/* Hiding any feature gives the twins that use no vector registers, as it does on x86-64. */
#define read_cpuid_id() (native_is_hidden(-1) ? MIDR_NEOVERSE_V1 : MIDR_NEOVERSE_N1)

#define cpu_have_named_feature(name) (!native_is_hidden(-1))

/* Those that the library's callers expect a call to preserve. */
void native_save_vectors(void);
void native_restore_vectors(void);

#define IS_ENABLED(option) 0
#define preempt_disable() ((void)0)
#define preempt_enable() ((void)0)
#define local_bh_disable() ((void)0)
#define local_bh_enable() ((void)0)
#define ncr_wipe_saved_vectors() ((void)0)
#endif

#endif /* NATIVE_ARM64_H */
