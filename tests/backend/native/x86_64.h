/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of kernel.h that is particular to x86-64. */
#ifndef NATIVE_X86_64_H
#define NATIVE_X86_64_H

#ifdef __ASSEMBLER__
#define SYM_FUNC_START(name) .globl name; .type name, @function; name:
#define SYM_FUNC_END(name) .size name, . - name
#define RET ret
#define ENDBR endbr64
#define UNWIND_HINT_FUNC
#else
#define current_stack_pointer ({ ulong sp; asm volatile("mov %%rsp, %0" : "=r" (sp)); sp; })
#define ASM_CALL_CONSTRAINT "=m" (*(char *)__builtin_frame_address(0))

enum {
	X86_FEATURE_AVX2 = 1, X86_FEATURE_BMI2 = 2, X86_FEATURE_ADX = 4, XFEATURE_MASK_YMM = 8,
	X86_FEATURE_POPCNT = 16, X86_FEATURE_PCLMULQDQ = 32
};

#define native_save_vectors() ((void)0)
#define native_restore_vectors() ((void)0)

#define XFEATURE_MASK_SSE 0
#define cpu_has_xfeatures(mask, name) boot_cpu_has(mask)
#define boot_cpu_has(feature) (!native_is_hidden(feature) && native_has_fast_code())
#endif

#endif /* NATIVE_X86_64_H */
