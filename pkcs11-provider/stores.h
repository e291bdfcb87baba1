/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_STORES_H
#define NCR_PKCS11_STORES_H

#include <ncr/store.h>

#include "slot.h"

/* The caller of these three holds the module's lock. */
CK_RV stores_init(void);
void stores_close(void);
int stores_get_locked(struct ncr_store *stores[NCR_MAX_STORES]);

/*
 * A named token's store, or those that the effective uid sees. Their number or a negative errno.
 * A store has one address, and stays open, until C_Finalize().
 */
int stores_get(const struct slot *slot, struct ncr_store *stores[NCR_MAX_STORES]);

#endif /* NCR_PKCS11_STORES_H */
