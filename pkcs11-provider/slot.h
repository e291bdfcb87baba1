/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_SLOT_H
#define NCR_PKCS11_SLOT_H

#include <stdbool.h>

#include "cryptoki.h"

/* libp11 0.4.12 fails on every key of a token that holds any pair but RSA and NIST EC. */
enum slot {
	SLOT_MAIN = 0,
	SLOT_EXTRA = 1,
	/* The same two for token-gated keys. */
	SLOT_GATED = 2,
	SLOT_GATED_EXTRA = 3,
	SLOT_COUNT
};

static inline bool slot_is_gated(CK_SLOT_ID slot)
{
	return slot >= SLOT_GATED;
}

/* Takes the module's lock if it succeeds, which needs the slot's token to be present. */
CK_RV slot_enter(CK_SLOT_ID slot);

#endif /* NCR_PKCS11_SLOT_H */
