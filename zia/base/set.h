/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_SET_H
#define _ZIA_SET_H

#include <linux/list.h>
#include <ncr/directory.h>

#include "cache/cache.h"

#define ZIA_TAG_SIZE	3

struct super_block;

/* A KEK set as one mount knows it. It lasts until the unmount, and only @cache changes. */
struct zia_set {
	struct list_head node;		/* in zia_mount.sets */
	struct super_block *sb;
	struct ncr_set *ncr;
	u8 tag[ZIA_TAG_SIZE];
	struct zia_set_cache cache;
	size_t size;
	u8 descriptor[] __counted_by(size);
};

/* A directory key, and the set that it is wrapped for. */
struct zia_key {
	struct zia_set *set;
	struct ncr_dirkey dirkey;
};

struct zia_set *zia_set_find(struct super_block *sb, const u8 tag[ZIA_TAG_SIZE]);
struct zia_set *zia_set_install(struct super_block *sb, const void *descriptor, size_t size,
				struct ncr_key *kek);
/* As ncr_set_ops.secure. */
void zia_set_secure(struct zia_set *set, bool closed);
void zia_sets_close(struct super_block *sb);

#endif /* _ZIA_SET_H */
