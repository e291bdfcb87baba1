// SPDX-License-Identifier: GPL-2.0-only
#include <crypto/utils.h>
#include <linux/bitops.h>
#include <linux/bug.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "section.h"
#include "sponge.h"

/* The lanes are read and written as bytes, which suits the processors that s2n-bignum has. */
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

static const u64 round_constants[KECCAK_ROUNDS] = {
	0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
	0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
	0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
	0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
	0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
	0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

static const u8 rotations[KECCAK_LANES] = {
	 0,  1, 62, 28, 27,
	36, 44,  6, 55, 20,
	 3, 10, 43, 25, 39,
	41, 45, 15, 21,  8,
	18,  2, 61, 56, 14,
};

/* Lane (x, y) is at x + 5 * y. Unrolling makes every index and rotation a constant. */
static __always_inline void keccak_round(u64 *out, const u64 *in, u64 constant)
{
	u64 parity[5], theta[5], row[5];

#pragma GCC unroll 5
	for (int x = 0; x < 5; x++)
		parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
#pragma GCC unroll 5
	for (int x = 0; x < 5; x++)
		theta[x] = parity[(x + 4) % 5] ^ rol64(parity[(x + 1) % 5], 1);
#pragma GCC unroll 5
	for (int y = 0; y < 5; y++) {
#pragma GCC unroll 5
		for (int x = 0; x < 5; x++) {
			int from = (x + 3 * y) % 5 + 5 * x;

			row[x] = rol64(in[from] ^ theta[from % 5], rotations[from]);
		}
#pragma GCC unroll 5
		for (int x = 0; x < 5; x++)
			out[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
	}
	out[0] ^= constant;
}

static void keccak_permute(u64 *lanes)
{
	u64 between[KECCAK_LANES];

	for (int i = 0; i < KECCAK_ROUNDS; i += 2) {
		keccak_round(between, lanes, round_constants[i]);
		keccak_round(lanes, between, round_constants[i + 1]);
	}
}

static void pad_block(u64 *lanes, size_t used, size_t rate, u8 suffix)
{
	u8 *block = (u8 *)lanes;

	block[used] ^= suffix;
	block[rate - 1] ^= 0x80;
}

void ncr_sponge_init(struct ncr_sponge *sponge, unsigned int rate)
{
	*sponge = (struct ncr_sponge){ .rate = rate };
}

void ncr_sponge_absorb(struct ncr_sponge *sponge, const u8 *in, size_t len)
{
	for (size_t part; len; in += part, len -= part) {
		part = min_t(size_t, len, sponge->rate - sponge->used);
		crypto_xor((u8 *)sponge->lanes + sponge->used, in, part);
		sponge->used += part;
		if (sponge->used == sponge->rate) {
			keccak_permute(sponge->lanes);
			sponge->used = 0;
		}
	}
}

void ncr_sponge_pad(struct ncr_sponge *sponge, u8 suffix)
{
	pad_block(sponge->lanes, sponge->used, sponge->rate, suffix);
	sponge->used = sponge->rate;
}

void ncr_sponge_squeeze(struct ncr_sponge *sponge, u8 *out, size_t len)
{
	for (size_t part; len; out += part, len -= part) {
		if (sponge->used == sponge->rate) {
			keccak_permute(sponge->lanes);
			sponge->used = 0;
		}
		part = min_t(size_t, len, sponge->rate - sponge->used);
		memcpy(out, (u8 *)sponge->lanes + sponge->used, part);
		sponge->used += part;
	}
}

void ncr_sponge_digest(unsigned int rate, u8 suffix, const u8 *in, size_t len, u8 *out,
		       size_t out_len)
{
	struct ncr_sponge sponge;

	ncr_sponge_init(&sponge, rate);
	ncr_sponge_absorb(&sponge, in, len);
	ncr_sponge_pad(&sponge, suffix);
	ncr_sponge_squeeze(&sponge, out, out_len);
}

void ncr_shake4_init(struct ncr_shake4 *shake, unsigned int rate)
{
	*shake = (struct ncr_shake4){ .rate = rate };
}

void ncr_shake4_absorb(struct ncr_shake4 *shake, const u8 *const in[4], size_t len)
{
	if (WARN_ON_ONCE(len >= shake->rate))
		return;
	for (int i = 0; i < 4; i++) {
		memcpy(shake->lanes[i], in[i], len);
		pad_block(shake->lanes[i], len, shake->rate, SHAKE_SUFFIX);
	}
}

void ncr_shake4_squeeze(struct ncr_shake4 *shake, u8 *const out[4], size_t len)
{
	for (size_t done = 0; done < len; done += shake->rate) {
		size_t part = min_t(size_t, len - done, shake->rate);

		if (ncr_cpu_is_fast)
			ncr_fast_keccak4(shake->lanes, round_constants);
		for (int i = 0; i < 4; i++) {
			if (!ncr_cpu_is_fast)
				keccak_permute(shake->lanes[i]);
			memcpy(out[i] + done, shake->lanes[i], part);
		}
	}
}
