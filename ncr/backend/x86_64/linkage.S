/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's linkage, for the libraries' assembly. Each of their files includes this in place
 * of its own header of macros, and is otherwise as its makers proved it.
 */
#include <linux/linkage.h>
#include <asm/ibt.h>
#include <asm/unwind_hints.h>

/* objtool works out how to unwind. */
	.cfi_sections

/*
 * The libraries count a function's local helpers in its size, and objtool wants each on its own.
 * So a function ends at the first size directive, or where the next one starts.
 */
.set .Lin_function, 0

.macro end_function
.if .Lin_function
	set_function_size
	.purgem set_function_size
	.set .Lin_function, 0
.endif
.endm

/* The padding is what the kernel patches to count calls, and outlasts any later alignment. */
.macro start_function name
	end_function
	.text
	.balign 32, 0x90
	.skip 32, 0x90
	.type \name, @function
	.macro set_function_size
		.size \name, . - \name
	.endm
	.set .Lin_function, 1
.endm

#define S2N_BN_SYMBOL(name)			name
#define S2N_BN_SYM_VISIBILITY_DIRECTIVE(name)	.globl name; start_function name
#define S2N_BN_SYM_PRIVACY_DIRECTIVE(name)	.hidden name
#define S2N_BN_FUNCTION_TYPE_DIRECTIVE(name)	start_function name
#define S2N_BN_SIZE_DIRECTIVE(name)		end_function

#define WINDOWS_ABI	0
#define _CET_ENDBR	ENDBR
#define ret		RET
#define retq		RET

#if defined(REALIGNS_STACK)
/* objtool can follow that only in a function with a frame pointer. */
#undef _CET_ENDBR
#define _CET_ENDBR	ENDBR; pushq %rbp; movq %rsp, %rbp
#define CFI_RET		leave; RET; .cfi_endproc
#elif defined(HELPERS_CLOBBER)
/* Local helpers use registers that the ABI preserves, and objtool takes their spills for saves. */
#define CFI_RET		UNWIND_HINT_FUNC; RET; .cfi_endproc
#else
#define CFI_RET		RET; .cfi_endproc
#endif

#define CFI_START		.cfi_startproc
#define CFI_CALL(target)	callq target
#define CFI_PUSH(reg)		pushq reg
#define CFI_POP(reg)		popq reg
#define CFI_INC_RSP(size)	addq $size, %rsp
#define CFI_DEC_RSP(size)	subq $size, %rsp
