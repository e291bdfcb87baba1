/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * SHA-3 and SHAKE, under the names by which mldsa-native and mlkem-native call them.
 * Their states are on the stack, which is wiped whole, so releasing one does nothing.
 */
#ifndef _NCR_FIPS202_H
#define _NCR_FIPS202_H

#include "sponge.h"

#define mld_shake128ctx struct ncr_sponge
#define mld_shake128_init(s) ncr_sponge_init(s, SHAKE128_RATE)
#define mld_shake128_absorb ncr_sponge_absorb
#define mld_shake128_finalize(s) ncr_sponge_pad(s, SHAKE_SUFFIX)
#define mld_shake128_squeeze(out, len, s) ncr_sponge_squeeze(s, out, len)
#define mld_shake128_release(s) ((void)(s))

#define mld_shake256ctx struct ncr_sponge
#define mld_shake256_init(s) ncr_sponge_init(s, SHAKE256_RATE)
#define mld_shake256_absorb ncr_sponge_absorb
#define mld_shake256_finalize mld_shake128_finalize
#define mld_shake256_squeeze mld_shake128_squeeze
#define mld_shake256_release(s) ((void)(s))
#define mld_shake256(out, out_len, in, len) \
	ncr_sponge_digest(SHAKE256_RATE, SHAKE_SUFFIX, in, len, out, out_len)

#define mld_shake128x4ctx struct ncr_shake4
#define mld_shake128x4_init(s) ncr_shake4_init(s, SHAKE128_RATE)
#define mld_shake128x4_absorb_once(s, a, b, c, d, len) \
	ncr_shake4_absorb(s, (const u8 *[]){ a, b, c, d }, len)
#define mld_shake128x4_squeezeblocks(a, b, c, d, blocks, s) \
	ncr_shake4_squeeze(s, (u8 *[]){ a, b, c, d }, (blocks) * SHAKE128_RATE)
#define mld_shake128x4_release(s) ((void)(s))

#define mld_shake256x4ctx struct ncr_shake4
#define mld_shake256x4_init(s) ncr_shake4_init(s, SHAKE256_RATE)
#define mld_shake256x4_absorb_once mld_shake128x4_absorb_once
#define mld_shake256x4_squeezeblocks(a, b, c, d, blocks, s) \
	ncr_shake4_squeeze(s, (u8 *[]){ a, b, c, d }, (blocks) * SHAKE256_RATE)
#define mld_shake256x4_release(s) ((void)(s))

#define mlk_shake128ctx mld_shake128ctx
#define mlk_shake128_init mld_shake128_init
#define mlk_shake128_squeezeblocks(out, blocks, s) \
	ncr_sponge_squeeze(s, out, (blocks) * SHAKE128_RATE)
#define mlk_shake128_release mld_shake128_release

#define mlk_shake128x4ctx mld_shake128x4ctx
#define mlk_shake128x4_init mld_shake128x4_init
#define mlk_shake128x4_absorb_once mld_shake128x4_absorb_once
#define mlk_shake128x4_squeezeblocks mld_shake128x4_squeezeblocks
#define mlk_shake128x4_release mld_shake128x4_release

#define mlk_shake256 mld_shake256
#define mlk_sha3_256(out, in, len) ncr_sponge_digest(SHA3_256_RATE, SHA3_SUFFIX, in, len, out, 32)
#define mlk_sha3_512(out, in, len) ncr_sponge_digest(SHA3_512_RATE, SHA3_SUFFIX, in, len, out, 64)

static inline void mlk_shake128_absorb_once(struct ncr_sponge *sponge, const u8 *in, size_t len)
{
	ncr_sponge_absorb(sponge, in, len);
	ncr_sponge_pad(sponge, SHAKE_SUFFIX);
}

static inline void mlk_shake256x4(u8 *out0, u8 *out1, u8 *out2, u8 *out3, size_t out_len,
				  const u8 *in0, const u8 *in1, const u8 *in2, const u8 *in3,
				  size_t len)
{
	struct ncr_shake4 shake;

	ncr_shake4_init(&shake, SHAKE256_RATE);
	ncr_shake4_absorb(&shake, (const u8 *[]){ in0, in1, in2, in3 }, len);
	ncr_shake4_squeeze(&shake, (u8 *[]){ out0, out1, out2, out3 }, out_len);
}

#endif /* _NCR_FIPS202_H */
