/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The new token, through our own PKCS#11 module, which alone knows how to keep each attribute. */
#ifndef NCRTOOL_SOFTHSM_TARGET_H
#define NCRTOOL_SOFTHSM_TARGET_H

#include "format.h"

/* Opens the token that has @serial and no PIN yet, in the key store at @path. */
void target_open(const char *path, uint64_t serial);
/* Makes the object, and tries it if it is a key. Returns what went wrong, or NULL. */
const char *target_take(struct hsm_object *object);

#endif /* NCRTOOL_SOFTHSM_TARGET_H */
