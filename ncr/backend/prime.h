/* SPDX-License-Identifier: GPL-2.0-only */
/* Probable primes. Each function gives -EINTR on a fatal signal. */
#ifndef _NCR_PRIME_H
#define _NCR_PRIME_H

#include "modular.h"

/*
 * Miller and Rabin's test, with random bases. -EDOM if the modulus is composite.
 * For a prime, the time shows its length and how often 2 divides m - 1.
 */
int ncr_prime_test(struct ncr_scratch *s, const struct ncr_modulus *mod, unsigned int rounds);

/*
 * Draws a prime of @bits, 512 or more, whose top two and bottom two bits are set.
 * @size is the fewest bytes that hold it, or one more.
 */
int ncr_prime_generate(struct ncr_scratch *s, u8 *prime, size_t size, size_t bits);

#endif /* _NCR_PRIME_H */
