/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's linkage, for the libraries' assembly. Each of their files includes this in place
 * of its own header of macros, and is otherwise as its makers proved it.
 */
#include <linux/linkage.h>
#include <asm/assembler.h>

/* The kernel unwinds by frame pointers. */
	.cfi_sections

	emit_aarch64_feature_1_and

#define S2N_BN_SYMBOL(name)			name
#define S2N_BN_SYM_VISIBILITY_DIRECTIVE(name)	.globl name
#define S2N_BN_SYM_PRIVACY_DIRECTIVE(name)	.hidden name
#define S2N_BN_FUNCTION_TYPE_DIRECTIVE(name)	.type name, %function
#define S2N_BN_SIZE_DIRECTIVE(name)		.size name, . - name

#define __LF				;
#define AARCH64_VALID_CALL_TARGET	bti c

#define CFI_START			.cfi_startproc
#define CFI_RET				ret; .cfi_endproc
#define CFI_BL(target)			bl target
#define CFI_PUSH2(a, b)			stp a, b, [sp, -16]!
#define CFI_POP2(a, b)			ldp a, b, [sp], 16
#define CFI_PUSH1Z(a)			CFI_PUSH2(a, xzr)
#define CFI_POP1Z(a)			CFI_POP2(a, xzr)
#define CFI_STACKSAVE2(a, b, at)	stp a, b, [sp, (at)]
#define CFI_STACKLOAD2(a, b, at)	ldp a, b, [sp, (at)]
#define CFI_STACKSAVE2X(a, b, at, next)	CFI_STACKSAVE2(a, b, at)
#define CFI_STACKSAVE1Z(a, at)		CFI_STACKSAVE2(a, xzr, at)
#define CFI_STACKLOAD1Z(a, at)		CFI_STACKLOAD2(a, xzr, at)
#define CFI_INC_SP(size)		add sp, sp, (size)
#define CFI_DEC_SP(size)		sub sp, sp, (size)
