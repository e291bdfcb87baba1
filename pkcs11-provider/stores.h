/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_STORES_H
#define NCR_PKCS11_STORES_H

#include <ncr/store.h>

#include "cryptoki.h"

/* The caller of these two holds the module's lock. */
CK_RV stores_init(void);
void stores_close(void);

/*
 * The stores that the effective uid sees, and their number or a negative errno.
 * A store has one address, and stays open, until C_Finalize().
 */
int stores_get(struct ncr_store *stores[NCR_MAX_STORES]);

#endif /* NCR_PKCS11_STORES_H */
