/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_SLOT_H
#define NCR_PKCS11_SLOT_H

#include <ncr/named.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "cryptoki.h"

/* libp11 0.4.12 fails on every key of a token that holds any pair but RSA and NIST EC. */
enum fixed_slot {
	SLOT_MAIN = 0,
	SLOT_EXTRA = 1,
	/* The same two for token-gated keys. */
	SLOT_GATED = 2,
	SLOT_GATED_EXTRA = 3,
	FIXED_SLOTS
};

/* A fixed slot, a named token's, or the free one. It lasts until C_Finalize(). */
struct slot {
	CK_SLOT_ID id;
	struct ncr_store *store;	/* a named token's; set before there is any session */
	atomic_uint owner;		/* of that token */
	atomic_bool is_locked;		/* it hides its private objects */

	/* Under the module's lock. */
	struct slot *next;
	bool is_listed;
	struct ncr_named named;
	CK_ULONG sessions, writable;
	bool logged_in;
	CK_USER_TYPE user;
};

static inline bool slot_is_gated(const struct slot *slot)
{
	return slot->id == SLOT_GATED || slot->id == SLOT_GATED_EXTRA;
}

static inline bool slot_is_free(const struct slot *slot)
{
	return slot->id >= FIXED_SLOTS && !slot->store;
}

/* Takes the module's lock if it succeeds, which needs the slot's token to be present. */
CK_RV slot_enter(CK_SLOT_ID id, struct slot **slot);

/* The caller of the rest holds the module's lock. */

/* NULL if there is none. */
struct slot *slot_find(CK_SLOT_ID id);
/* The first of those that the caller's stores have now. Only some are listed. */
struct slot *slot_scan(void);
/* Reads a named token again. Any other is as it was. */
CK_RV slot_refresh(struct slot *slot);
bool slot_has_pin(const struct slot *slot);
void slot_set_login(struct slot *slot, bool logged_in, CK_USER_TYPE user);
/* No session or object is left. */
void slot_forget_all(void);

#endif /* NCR_PKCS11_SLOT_H */
