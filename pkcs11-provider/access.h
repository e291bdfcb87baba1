/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_ACCESS_H
#define NCR_PKCS11_ACCESS_H

#include <ncr/store.h>

#include "object.h"

/*
 * Whether the kernel is likely to let the caller load this key.
 * This only chooses what a search shows; the kernel decides for itself at each use.
 */
bool access_allowed(const struct object *object);

/* Logs that the caller may not use the key with this label, and the command that mends it. */
void access_explain(const struct ncr_store *store, const uint8_t *label, size_t len);

#endif /* NCR_PKCS11_ACCESS_H */
