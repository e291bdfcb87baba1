/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_SETS_H
#define _ZIA_SETS_H

#include "base/set.h"

struct zia_set *zia_set_find(struct super_block *sb, const u8 tag[ZIA_TAG_SIZE]);
struct zia_set *zia_set_install(struct super_block *sb, const void *descriptor, size_t size,
				struct ncr_key *kek);
/* For a suspend, which takes the place of their token's departure. */
void zia_sets_secure_local(struct super_block *sb, void *unused);
int zia_set_try_kek(const struct zia_set *set, struct ncr_key *kek);
void zia_sets_close(struct super_block *sb);

#endif /* _ZIA_SETS_H */
