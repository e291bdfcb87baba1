/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * s2n-bignum's selections for x86-64 take one word at a time, which would add a sixth to RSA.
 *
 * void ncr_fast_select(u64 *r, const u64 *table, size_t words, u64 index)
 */
#include <linux/linkage.h>

#define R	%rdi
#define TABLE	%rsi
#define STRIDE	%rdx
#define LEFT	%r8
#define ENTRY	%rax

#define INDEX	%ymm0
#define ONES	%ymm1
#define AT	%ymm2
#define MASK	%ymm3
#define PART	%ymm4
#define LOW	%ymm5
#define HIGH	%ymm6

	.text
SYM_FUNC_START(ncr_fast_select)
	shl		$3, STRIDE
	mov		STRIDE, LEFT
	vmovq		%rcx, %xmm0
	vpbroadcastq	%xmm0, INDEX
	vpcmpeqq	ONES, ONES, ONES

	/* Each pass takes 64 bytes from every entry. */
.Lpass:
	mov		TABLE, ENTRY
	vpxor		AT, AT, AT
	vpxor		LOW, LOW, LOW
	vpxor		HIGH, HIGH, HIGH
.rept 32
	vpcmpeqq	AT, INDEX, MASK
	vpsubq		ONES, AT, AT
	vpand		(ENTRY), MASK, PART
	vpor		PART, LOW, LOW
	vpand		32(ENTRY), MASK, PART
	vpor		PART, HIGH, HIGH
	add		STRIDE, ENTRY
.endr
	vmovdqu		LOW, (R)
	vmovdqu		HIGH, 32(R)
	add		$64, R
	add		$64, TABLE
	sub		$64, LEFT
	jnz		.Lpass
	RET
SYM_FUNC_END(ncr_fast_select)
