/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_BACKEND_RSA_H
#define _NCR_BACKEND_RSA_H

#include "backend.h"

/* Looks at the widths and the public exponent alone. */
static inline bool ncr_rsa_supported(const struct ncr_rsa_numbers *key)
{
	return key->size >= NCR_RSA_MIN_BITS / 8 && key->size <= NCR_RSA_MAX_BITS / 8 &&
	       key->e >= 3 && key->e & 1 &&
	       (!key->d || (key->prime_size <= key->size && 2 * key->prime_size >= key->size));
}

#endif /* _NCR_BACKEND_RSA_H */
