/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef LIB_KEY_H
#define LIB_KEY_H

#include <ncr/ncr.h>

/* Adds DOMAIN_P, DOMAIN_Q and DOMAIN_G of the size that BITS gives. */
int dsa_generate_domain(struct ncr_params *key);
/* Adds RSA_P and RSA_Q, found from RSA_N, RSA_E and RSA_D. */
int rsa_recover_primes(struct ncr_params *key);

/* NCRIO_KEY_INFO's reply as it came, with attributes that this library does not know. */
ssize_t key_info_bytes(struct ncr *ncr, int key, uint8_t **info);

static inline bool type_is_dh(uint32_t type)
{
	return type >= NCR_TYPE_DH && type <= NCR_TYPE_DH_MODP4096;
}

#endif /* LIB_KEY_H */
