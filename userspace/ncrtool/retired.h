/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Master keys that were retired. No one can be sure that no store on some shelf needs one, so each
 * rests in a key store of its own, sealed under the current master key and named by its id.
 */
#ifndef NCRTOOL_RETIRED_H
#define NCRTOOL_RETIRED_H

#include "masterfile.h"

#define RETIRED_STORE "/var/lib/ncr/retired"

void retired_keep(const uint8_t key[NCR_MASTER_KEY_SIZE]);
bool retired_has(const char *id);
/* A list of that one key, which retired_has(). */
struct masters *retired_take(const char *id);

#endif /* NCRTOOL_RETIRED_H */
