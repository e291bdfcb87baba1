/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_REGISTRY_H
#define _NCR_TOKEN_REGISTRY_H

#include "link.h"

struct ncr_token *ncr_registry_enrol(kuid_t uid, const u8 *key);
int ncr_registry_remove(struct ncr_token *token);
struct ncr_token *ncr_registry_find(kuid_t uid, u32 first);
struct ncr_token *ncr_registry_next(kuid_t uid, struct ncr_token *token);

/* The body may sleep. If it leaves early, it must put @token. */
#define ncr_for_each_token(token, uid) \
	for (token = ncr_registry_find(uid, 0); token; token = ncr_registry_next(uid, token))

#endif /* _NCR_TOKEN_REGISTRY_H */
