/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_SLOT_H
#define NCR_PKCS11_SLOT_H

#include "cryptoki.h"

/* libp11 0.4.12 fails on every key of a token that holds any pair but RSA and NIST EC. */
enum slot {
	SLOT_MAIN = 0,
	SLOT_EXTRA = 1,
	SLOT_COUNT
};

/* Takes the module's lock if it succeeds, which needs the slot's token to be present. */
CK_RV slot_enter(CK_SLOT_ID slot);

#endif /* NCR_PKCS11_SLOT_H */
