/* SPDX-License-Identifier: GPL-2.0-only */
/* Cache-Crypt: plaintext, ciphers and directory keys expire when they are idle. */
#ifndef _ZIA_AGE_H
#define _ZIA_AGE_H

#include "base/mount.h"
#include "power.h"

struct zia_set;

/* Whether a call must leave no plaintext behind. */
static inline bool zia_is_undelayed(const struct super_block *sb)
{
	const struct zia_mount_cache *cache = &zia_mount(sb)->cache;

	return !READ_ONCE(cache->ttl) || READ_ONCE(cache->screen_locked) || zia_is_suspending();
}

/* The set is in use, so its clock must run. Never sleeps. */
void zia_age_start(struct zia_set *set);
/* Brings the next round forward. */
void zia_age_soon(struct zia_set *set);

#endif /* _ZIA_AGE_H */
