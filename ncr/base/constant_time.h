/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_OPS_CONSTANT_TIME_H
#define _NCR_OPS_CONSTANT_TIME_H

/*
 * Decisions without branches. A mask is all ones for true and zero for false.
 * Each passes through a barrier, so that the compiler cannot learn that it has
 * only those two values.
 */

#include <linux/compiler.h>
#include <linux/types.h>

static inline u32 ct_less(u32 a, u32 b)
{
	u32 mask = ((u64)a - b) >> 32;

	OPTIMIZER_HIDE_VAR(mask);
	return mask;
}

static inline u32 ct_equal(u32 a, u32 b)
{
	return ct_less(a ^ b, 1);
}

static inline u32 ct_select(u32 mask, u32 if_true, u32 if_false)
{
	return (mask & if_true) | (~mask & if_false);
}

#endif /* _NCR_OPS_CONSTANT_TIME_H */
