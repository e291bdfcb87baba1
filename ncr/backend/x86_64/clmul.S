/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * POLYVAL with PCLMULQDQ: eight blocks times eight powers of the key, and then one reduction.
 *
 * void ncr_polyval_avx(u8 *sum, const void *powers, const u8 *data, size_t len)
 * void ncr_polyval_copy_avx(u8 *sum, const void *powers, u8 *data, size_t len, const u8 *from)
 * void ncr_polyval_sse(u8 *sum, const void *powers, const u8 *data, size_t len)
 */
#include <linux/linkage.h>

#define RESULT	%rdi
#define POWERS	%rsi
#define DATA	%rdx
#define LEN	%rcx
#define FROM	%r8

/* The powers are in %xmm8 to %xmm15, the highest first. */
#define SUM	%xmm0
#define BLOCK	%xmm1
#define LOW	%xmm2
#define MIDDLE	%xmm3
#define HIGH	%xmm4
#define PART	%xmm5
#define MODULUS	%xmm6

/* An instruction with two operands, in the encoding that is being assembled. */
.macro op name, operands:vararg
.if .Lavx
	v\name	\operands
.else
	\name	\operands
.endif
.endm

.macro add_to from, to
.if .Lavx
	vpxor	\from, \to, \to
.else
	pxor	\from, \to
.endif
.endm

.macro clmul halves, a, b, to
.if .Lavx
	vpclmulqdq	$\halves, \a, \b, \to
.else
	movdqa		\b, \to
	pclmulqdq	$\halves, \a, \to
.endif
.endm

.macro add_product halves, a, b, to
	clmul		\halves, \a, \b, PART
	add_to		PART, \to
.endm

.macro add_products block, power
	add_product	0x00, \block, \power, LOW
	add_product	0x01, \block, \power, MIDDLE
	add_product	0x10, \block, \power, MIDDLE
	add_product	0x11, \block, \power, HIGH
.endm

.macro first_block power
	op		movdqu, (DATA), BLOCK
	add_to		SUM, BLOCK
	clmul		0x00, \power, BLOCK, LOW
	clmul		0x01, \power, BLOCK, MIDDLE
	add_product	0x10, \power, BLOCK, MIDDLE
	clmul		0x11, \power, BLOCK, HIGH
.endm

/* AVX takes its operands from memory however they are aligned. */
.macro next_block offset, power
.if .Lavx
	add_products	\offset(DATA), \power
.else
	movdqu		\offset(DATA), BLOCK
	add_products	BLOCK, \power
.endif
.endm

/* SUM = \from / x^64 + \rest */
.macro fold from, rest
	add_product	0x00, MODULUS, \from, \rest
	op		pshufd, $0x4e, \from, SUM
	add_to		\rest, SUM
.endm

.macro copy_stride
.irp offset, 0, 32, 64, 96
	vmovdqu		\offset(FROM), %ymm7
	vmovdqu		%ymm7, \offset(DATA)
.endr
	add		$128, FROM
.endm

.macro copy_block
	vmovdqu		(FROM), BLOCK
	vmovdqu		BLOCK, (DATA)
	add		$16, FROM
.endm

.macro polyval copies=0
	movabs		$0xc200000000000000, %rax
	op		movq, %rax, MODULUS
	op		movdqu, (RESULT), SUM
.irp n, 8, 9, 10, 11, 12, 13, 14, 15
	op		movdqu, (16*(\n-8))(POWERS), %xmm\n
.endr
	sub		$128, LEN
	jb		2f
1:
.if \copies
	copy_stride
.endif
	first_block	%xmm8
.irp n, 9, 10, 11, 12, 13, 14, 15
	next_block	(16*(\n-8)), %xmm\n
.endr
	fold		LOW, MIDDLE
	fold		SUM, HIGH
	add		$128, DATA
	sub		$128, LEN
	jae		1b

2:	add		$128, LEN
	jz		4f
3:
.if \copies
	copy_block
.endif
	first_block	%xmm15
	fold		LOW, MIDDLE
	fold		SUM, HIGH
	add		$16, DATA
	sub		$16, LEN
	jnz		3b

4:	op		movdqu, SUM, (RESULT)
	RET
.endm

	.text
SYM_FUNC_START(ncr_polyval_avx)
	.set .Lavx, 1
	polyval
SYM_FUNC_END(ncr_polyval_avx)

SYM_FUNC_START(ncr_polyval_copy_avx)
	.set .Lavx, 1
	polyval copies=1
SYM_FUNC_END(ncr_polyval_copy_avx)

SYM_FUNC_START(ncr_polyval_sse)
	.set .Lavx, 0
	polyval
SYM_FUNC_END(ncr_polyval_sse)
