/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_RECORD_H
#define NCR_PKCS11_RECORD_H

#include <ncr/store.h>

#include "cryptoki.h"

/* Entries that are no attribute of the object. Both are numbers. */
#define RECORD_SLOT		0xce435280UL	/* a slot that shows it, besides its type's */
#define RECORD_DROPPED		0xce435281UL	/* NCR_KEY_* flags that a public key has given up */

/* Whether this version can read the record's NCR_FIELD_PKCS11. The others assume so. */
bool record_valid(const struct ncr_object *record);

/* An entry's bytes, or NULL. */
const uint8_t *record_get(const struct ncr_object *record, CK_ATTRIBUTE_TYPE type, size_t *len);
CK_RV record_set(struct ncr_object *record, CK_ATTRIBUTE_TYPE type, const void *data, size_t len);

/* The same for arrays of CK_ULONG. The first stores at most @max, and returns how many. */
size_t record_get_numbers(const struct ncr_object *record, CK_ATTRIBUTE_TYPE type,
			  CK_ULONG *numbers, size_t max);
CK_RV record_set_numbers(struct ncr_object *record, CK_ATTRIBUTE_TYPE type, const void *numbers,
			 size_t count);
/* Zero if absent. */
CK_ULONG record_get_number(const struct ncr_object *record, CK_ATTRIBUTE_TYPE type);

#endif /* NCR_PKCS11_RECORD_H */
