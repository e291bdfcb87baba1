/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What is known of the stores that may need an old master key. libncr lists each store that it
 * writes to, so the list is whole for the master keys that were made since it began.
 */
#ifndef NCRTOOL_REGISTRY_H
#define NCRTOOL_REGISTRY_H

#include "masterfile.h"

/* Makes the directories, and says whether they are there. */
bool registry_prepare(void);
/* For a master key that has sealed nothing yet. */
void registry_add_master(const char *id);
/*
 * Reports each reason to keep the old keys of @masters, and is true if there is none. If the answer
 * is to be true @anyway, it forgets the stores that are missing.
 */
bool registry_allows_retiring(const struct masters *masters, bool anyway);

#endif /* NCRTOOL_REGISTRY_H */
