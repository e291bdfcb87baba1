/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_SET_H
#define _ZIA_SET_H

#include <linux/rculist.h>
#include <linux/unaligned.h>
#include <linux/workqueue.h>
#include <ncr/directory.h>
#include <zia/format.h>

struct super_block;

struct zia_set_cache {
	struct list_head active;	/* files that may have a cipher or plaintext */
	atomic_t used;			/* someone has passed the gate since @age last ran */
	struct delayed_work age;
	unsigned long keys_aged;	/* in jiffies; belongs to @age */
	bool flushing_images;		/* securing lets kernel threads past the gate; no lock */
	unsigned long fail_images_until;	/* in jiffies; no lock */
};

/* A KEK set as one mount knows it. It lasts until the unmount, and only @cache changes. */
struct zia_set {
	struct list_head node;		/* in zia_mount.sets */
	struct super_block *sb;
	struct ncr_set *ncr;
	union {
		u8 id[NCR_SET_ID_SIZE];
		u8 tag[ZIA_TAG_SIZE];
	};
	u8 version;			/* of the format of all that is under it */
	struct zia_set_cache cache;
	size_t size;
	u8 descriptor[] __counted_by(size);
};

static inline bool zia_has_tags(const struct zia_set *set)
{
	return set->version >= ZIA_TAGGED_VERSION;
}

/* A directory key, and the set that it is wrapped for. */
struct zia_key {
	struct zia_set *set;
	struct ncr_dirkey dirkey;
};

/* The list only grows until the unmount, so a walk may sleep. */
#define zia_for_each_set(set, sb) list_for_each_entry_lockless(set, &zia_mount(sb)->sets, node)

/* As the names of its files in the store show it. */
static inline u32 zia_set_number(const struct zia_set *set)
{
	return get_unaligned_be24(set->tag);
}

#endif /* _ZIA_SET_H */
