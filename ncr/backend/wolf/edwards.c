// SPDX-License-Identifier: GPL-2.0-only
/* wolfCrypt's arithmetic on Edwards25519. */
#include "wolf.h"

#include <wolfcrypt/src/fe_operations.c>
#include <wolfcrypt/src/ge_operations.c>

__visible void ncr_wolf_ed_reduce(unsigned char *s)
{
	sc_reduce(s);
}

__visible void ncr_wolf_ed_mul_add(unsigned char *s, const unsigned char *a,
				   const unsigned char *b, const unsigned char *c)
{
	sc_muladd(s, a, b, c);
}

__visible void ncr_wolf_ed_multiply(unsigned char *r, const unsigned char *k)
{
	ge_p3 point;

	ge_scalarmult_base(&point, k);
	ge_p3_tobytes(r, &point);
}

/* Decoding takes a y that is not reduced, and a sign on x = 0. RFC 8032 refuses both. */
static int is_canonical(const ge_p3 *point, const unsigned char *encoding)
{
	unsigned char again[ED25519_PUB_KEY_SIZE];

	fe_tobytes(again, point->Y);
	if (fe_isnonzero(point->X))
		again[sizeof(again) - 1] |= encoding[sizeof(again) - 1] & 0x80;
	return !XMEMCMP(again, encoding, sizeof(again));
}

__visible int ncr_wolf_ed_combine(unsigned char *r, const unsigned char *s, const unsigned char *k,
				  const unsigned char *a)
{
	ge_p3 minus_a;
	ge_p2 sum;

	if (ge_frombytes_negate_vartime(&minus_a, a) || !is_canonical(&minus_a, a) ||
	    ge_double_scalarmult_vartime(&sum, k, &minus_a, s))
		return -1;
	ge_tobytes(r, &sum);
	return 0;
}
