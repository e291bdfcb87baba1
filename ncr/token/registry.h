/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_REGISTRY_H
#define _NCR_TOKEN_REGISTRY_H

#include "link.h"

struct ncr_token *ncr_registry_enrol(kuid_t uid, const u8 *key);
int ncr_registry_remove(struct ncr_token *token);
struct ncr_token *ncr_registry_find(kuid_t uid, u32 first);
bool ncr_registry_next(kuid_t uid, struct ncr_token **token);

#endif /* _NCR_TOKEN_REGISTRY_H */
