// SPDX-License-Identifier: GPL-2.0-only
/* The curves of NIST SP 800-186, section 3.2.1, and s2n-bignum's routines for each. */
#include <linux/cache.h>

#include "curve.h"

struct ncr_curve ncr_curves[NCR_CURVES] __ro_after_init = {
	{
		.bits = 256,
		.words = 4,
		.prime = {
			0xffffffffffffffff, 0x00000000ffffffff, 0x0000000000000000,
			0xffffffff00000001,
		},
		.order = {
			0xf3b9cac2fc632551, 0xbce6faada7179e84, 0xffffffffffffffff,
			0xffffffff00000000,
		},
		.base.x = {
			0xf4a13945d898c296, 0x77037d812deb33a0, 0xf8bce6e563a440f2,
			0x6b17d1f2e12c4247,
		},
		.base.y = {
			0xcbb6406837bf51f5, 0x2bce33576b315ece, 0x8ee7eb4a7c0f9e16,
			0x4fe342e2fe1a7f9b,
		},
		.montgomery = true,
		.mul = NCR_TWINS(bignum_montmul_p256),
		.invert = bignum_montinv_p256,
		.twice = NCR_TWINS(p256_montjdouble),
		.add = NCR_TWINS(p256_montjmixadd),
		.multiply = NCR_TWINS(p256_montjscalarmul),
		.multiply_table = NCR_TWINS(p256_scalarmulbase),
		.window = 6,
		.rows = 256 / 6 + 1,
	},
	{
		.bits = 384,
		.words = 6,
		.prime = {
			0x00000000ffffffff, 0xffffffff00000000, 0xfffffffffffffffe,
			0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff,
		},
		.order = {
			0xecec196accc52973, 0x581a0db248b0a77a, 0xc7634d81f4372ddf,
			0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff,
		},
		.base.x = {
			0x3a545e3872760ab7, 0x5502f25dbf55296c, 0x59f741e082542a38,
			0x6e1d3b628ba79b98, 0x8eb1c71ef320ad74, 0xaa87ca22be8b0537,
		},
		.base.y = {
			0x7a431d7c90ea0e5f, 0x0a60b1ce1d7e819d, 0xe9da3113b5f0b8c0,
			0xf8f41dbd289a147c, 0x5d9e98bf9292dc29, 0x3617de4a96262c6f,
		},
		.montgomery = true,
		.mul = NCR_TWINS(bignum_montmul_p384),
		.invert = bignum_montinv_p384,
		.twice = NCR_TWINS(p384_montjdouble),
		.add = NCR_TWINS(p384_montjmixadd),
		.multiply = NCR_TWINS(p384_montjscalarmul),
		.window = 4,
		.rows = 384 / 4 + 1,
	},
	{
		.bits = 521,
		.words = 9,
		.prime = {
			0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff,
			0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff,
			0xffffffffffffffff, 0xffffffffffffffff, 0x00000000000001ff,
		},
		.order = {
			0xbb6fb71e91386409, 0x3bb5c9b8899c47ae, 0x7fcc0148f709a5d0,
			0x51868783bf2f966b, 0xfffffffffffffffa, 0xffffffffffffffff,
			0xffffffffffffffff, 0xffffffffffffffff, 0x00000000000001ff,
		},
		.base.x = {
			0xf97e7e31c2e5bd66, 0x3348b3c1856a429b, 0xfe1dc127a2ffa8de,
			0xa14b5e77efe75928, 0xf828af606b4d3dba, 0x9c648139053fb521,
			0x9e3ecb662395b442, 0x858e06b70404e9cd, 0x00000000000000c6,
		},
		.base.y = {
			0x88be94769fd16650, 0x353c7086a272c240, 0xc550b9013fad0761,
			0x97ee72995ef42640, 0x17afbd17273e662c, 0x98f54449579b4468,
			0x5c8a5fb42c7d1bd9, 0x39296a789a3bc004, 0x0000000000000118,
		},
		.mul = NCR_TWINS(bignum_mul_p521),
		.invert = bignum_inv_p521,
		.twice = NCR_TWINS(p521_jdouble),
		.add = NCR_TWINS(p521_jmixadd),
		.multiply = NCR_TWINS(p521_jscalarmul),
		.window = 4,
		.rows = 521 / 4 + 1,
	},
};
