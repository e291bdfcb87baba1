/* SPDX-License-Identifier: GPL-2.0-only */
/* What is particular to arm64 in the choice of routines. */
#ifndef _NCR_ARCH_H
#define _NCR_ARCH_H

#include <linux/types.h>
#include <s2n-bignum/include/s2n-bignum.h>

/* Initializes an array that ncr_twin indexes. An _alt twin suits a core with wide multipliers. */
#define NCR_TWINS(name) { name##_alt, name }

#define NCR_LATTICE_ROUTINES "native/aarch64/meta.h"

/* Follows a yield in code that uses vector registers. The ABI has a call preserve these. */
#define ncr_vectors_are_lost() \
	({ asm volatile("" : : : "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "memory"); })

/* The rest is for a section. */

void ncr_fast_polyval(u8 *sum, const void *powers, const u8 *data, size_t len);
#define ncr_fast_polyval_copy(...) false

/* Copies one of 32 entries, reading them all. @words, their width, is a multiple of 8. */
static inline void ncr_fast_select(u64 *r, const u64 *table, size_t words, u64 index)
{
	bignum_copy_row_from_table_8n(r, table, 32, words, index);
}

static inline void ncr_fast_keccak4(u64 lanes[4][25], const u64 *round_constants)
{
	sha3_keccak4_f1600_alt((u64 *)lanes, round_constants);
}

#endif /* _NCR_ARCH_H */
