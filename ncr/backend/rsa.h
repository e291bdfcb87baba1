/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_BACKEND_RSA_H
#define _NCR_BACKEND_RSA_H

#include "backend.h"

/* Looks at the size and the public exponent alone. */
static inline bool ncr_rsa_supported(const struct ncr_rsa_numbers *key)
{
	return (key->size == 256 || key->size == 384 || key->size == 512) &&
	       key->e >= 3 && key->e & 1;
}

#endif /* _NCR_BACKEND_RSA_H */
