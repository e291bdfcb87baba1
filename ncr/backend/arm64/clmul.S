/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * POLYVAL with PMULL: eight blocks times eight powers of the key, and then one reduction.
 *
 * void ncr_fast_polyval(u8 *sum, const void *powers, const u8 *data, size_t len)
 */
#include <linux/linkage.h>
#include <asm/assembler.h>

	.arch	armv8-a+crypto

	emit_aarch64_feature_1_and

RESULT	.req	x0
POWERS	.req	x1
DATA	.req	x2
LEN	.req	x3

/* The powers are in v24 to v31, the highest first, and the blocks in v16 to v23. */
SUM	.req	v0
SWAPPED	.req	v1
LOW	.req	v2
MIDDLE	.req	v3
HIGH	.req	v4
PART	.req	v5
MODULUS	.req	v6

.macro add_lows to, a, b
	pmull		PART.1q, \a\().1d, \b\().1d
	eor		\to\().16b, \to\().16b, PART.16b
.endm

.macro add_highs to, a, b
	pmull2		PART.1q, \a\().2d, \b\().2d
	eor		\to\().16b, \to\().16b, PART.16b
.endm

.macro swap_halves to, from
	ext		\to\().16b, \from\().16b, \from\().16b, 8
.endm

.macro first_block power
	eor		v16.16b, v16.16b, SUM.16b
	swap_halves	SWAPPED, v16
	pmull		LOW.1q, v16.1d, \power\().1d
	pmull		MIDDLE.1q, SWAPPED.1d, \power\().1d
	add_highs	MIDDLE, SWAPPED, \power
	pmull2		HIGH.1q, v16.2d, \power\().2d
.endm

.macro next_block block, power
	swap_halves	SWAPPED, \block
	add_lows	LOW, \block, \power
	add_lows	MIDDLE, SWAPPED, \power
	add_highs	MIDDLE, SWAPPED, \power
	add_highs	HIGH, \block, \power
.endm

/* SUM = \from / x^64 + \rest */
.macro fold from, rest
	add_lows	\rest, \from, MODULUS
	swap_halves	SUM, \from
	eor		SUM.16b, SUM.16b, \rest\().16b
.endm

	.text
SYM_FUNC_START(ncr_fast_polyval)
	mov		x4, 0xc200000000000000
	dup		MODULUS.2d, x4
	ld1		{SUM.16b}, [RESULT]
	ld1		{v24.16b-v27.16b}, [POWERS], 64
	ld1		{v28.16b-v31.16b}, [POWERS]
	subs		LEN, LEN, 128
	b.lo		2f
1:	ld1		{v16.16b-v19.16b}, [DATA], 64
	ld1		{v20.16b-v23.16b}, [DATA], 64
	first_block	v24
	next_block	v17, v25
	next_block	v18, v26
	next_block	v19, v27
	next_block	v20, v28
	next_block	v21, v29
	next_block	v22, v30
	next_block	v23, v31
	fold		LOW, MIDDLE
	fold		SUM, HIGH
	subs		LEN, LEN, 128
	b.hs		1b

2:	adds		LEN, LEN, 128
	b.eq		4f
3:	ld1		{v16.16b}, [DATA], 16
	first_block	v31
	fold		LOW, MIDDLE
	fold		SUM, HIGH
	subs		LEN, LEN, 16
	b.ne		3b

4:	st1		{SUM.16b}, [RESULT]
	ret
SYM_FUNC_END(ncr_fast_polyval)
