/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * SHA-3 and SHAKE, after FIPS 202. Linux 6.12 has no SHAKE, and the one-lane permutation that
 * comes with s2n-bignum for x86-64 has a licence that a module cannot use.
 */
#ifndef _NCR_SPONGE_H
#define _NCR_SPONGE_H

#include <linux/types.h>

#define KECCAK_LANES	25
#define KECCAK_ROUNDS	24

/* Bytes in a block. */
#define SHAKE128_RATE	168
#define SHAKE256_RATE	136
#define SHA3_256_RATE	136
#define SHA3_512_RATE	72

/* The bits that end a message, with the first bit of padding. */
#define SHAKE_SUFFIX	0x1f
#define SHA3_SUFFIX	0x06

/* @used bytes of the current block have been absorbed, or squeezed. */
struct ncr_sponge {
	u64 lanes[KECCAK_LANES];
	unsigned int rate, used;
};

void ncr_sponge_init(struct ncr_sponge *sponge, unsigned int rate);
void ncr_sponge_absorb(struct ncr_sponge *sponge, const u8 *in, size_t len);
/* Comes once, between the absorbing and the squeezing. */
void ncr_sponge_pad(struct ncr_sponge *sponge, u8 suffix);
void ncr_sponge_squeeze(struct ncr_sponge *sponge, u8 *out, size_t len);
void ncr_sponge_digest(unsigned int rate, u8 suffix, const u8 *in, size_t len, u8 *out,
		       size_t out_len);

/* Four SHAKEs in step. For use in a section. */
struct ncr_shake4 {
	u64 lanes[4][KECCAK_LANES];
	unsigned int rate;
};

void ncr_shake4_init(struct ncr_shake4 *shake, unsigned int rate);
/* Takes the whole of four messages, which are shorter than a block. */
void ncr_shake4_absorb(struct ncr_shake4 *shake, const u8 *const in[4], size_t len);
/* Only the last call may ask for part of a block. */
void ncr_shake4_squeeze(struct ncr_shake4 *shake, u8 *const out[4], size_t len);

#endif /* _NCR_SPONGE_H */
