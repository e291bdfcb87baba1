/* SPDX-License-Identifier: GPL-2.0-only */
/* What is particular to x86-64 in the choice of routines. */
#ifndef _NCR_ARCH_H
#define _NCR_ARCH_H

#include <linux/types.h>
#include <s2n-bignum/include/s2n-bignum.h>

/* Initializes an array that ncr_twin indexes. An _alt twin needs neither BMI2 nor ADX. */
#define NCR_TWINS(name) { name##_alt, name }

#define NCR_LATTICE_ROUTINES "native/x86_64/meta.h"

/* Follows a yield in code that uses vector registers. The ABI has a call preserve none. */
#define ncr_vectors_are_lost() ((void)0)

/* For a section. */
void ncr_polyval_avx(u8 *sum, const void *powers, const u8 *data, size_t len);
void ncr_polyval_sse(u8 *sum, const void *powers, const u8 *data, size_t len);
void ncr_polyval_copy_avx(u8 *sum, const void *powers, u8 *data, size_t len, const u8 *from);
#define ncr_fast_polyval(...) \
	(ncr_cpu_is_fast ? ncr_polyval_avx(__VA_ARGS__) : ncr_polyval_sse(__VA_ARGS__))
/* False if it has done nothing. */
#define ncr_fast_polyval_copy(...) (ncr_cpu_is_fast && (ncr_polyval_copy_avx(__VA_ARGS__), true))

/* The rest is for a section, on a fast processor. */

/* Copies one of 32 entries, reading them all. @words, their width, is a multiple of 8. */
void ncr_fast_select(u64 *r, const u64 *table, size_t words, u64 index);

static inline void ncr_fast_keccak4(u64 lanes[4][25], const u64 *round_constants)
{
	/* For vpshufb: they rotate each word left by 8 bits, and by 56. */
	static const u64 by_8[] = {
		0x0605040302010007, 0x0e0d0c0b0a09080f, 0x0605040302010007, 0x0e0d0c0b0a09080f
	}, by_56[] = {
		0x0007060504030201, 0x080f0e0d0c0b0a09, 0x0007060504030201, 0x080f0e0d0c0b0a09
	};

	sha3_keccak4_f1600_alt((u64 *)lanes, round_constants, by_8, by_56);
}

#endif /* _NCR_ARCH_H */
