/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts keys and certificates into the store. */
#ifndef NCRTOOL_SAVE_H
#define NCRTOOL_SAVE_H

#include "chain.h"
#include "name.h"

/*
 * Stores the kernel's @key unless that is zero, and @chain unless NULL, under @name. What is
 * new is added all at once. A certificate that it replaces is named on standard error.
 */
void save(const struct name *name, int key, const struct chain *chain);

/* The stored certificate @depth steps above that of @name. It has no object if there is none. */
struct entry saved_issuer(const struct name *name, size_t depth);
/* Removes those from @depth upward. */
void remove_issuers(const struct name *name, size_t depth);

#endif /* NCRTOOL_SAVE_H */
