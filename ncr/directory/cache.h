/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_CACHE_H
#define _NCR_CACHE_H

#include "set.h"

/* For an entry's @state, beside zero and errors. */
#define NCR_ENTRY_AWAITED 1

/* One directory key. All of it is under the set's lock. */
struct ncr_entry {
	struct rb_node node;
	struct list_head link;		/* in the set's by_use or pool */
	struct ncr_dirkey dirkey;
	int state;			/* zero once it has @secret, or why it never will */
	bool used;			/* since the last ncr_set_age() */
	bool has_siv_key;
	u8 secret[NCR_KDF_KEY_SIZE];
	u8 siv_key[NCR_KDF_SIZE];
	struct ncr_siv_memo siv_memo;
};

/* These need the set's lock. */
struct ncr_entry *ncr_entry_new(const struct ncr_dirkey *key);
struct ncr_entry *ncr_cache_find(struct ncr_set *set, const struct ncr_dirkey *key);
void ncr_cache_add(struct ncr_set *set, struct ncr_entry *entry);
void ncr_cache_touch(struct ncr_set *set, struct ncr_entry *entry);
void ncr_cache_remove(struct ncr_set *set, struct ncr_entry *entry);
void ncr_cache_clear(struct ncr_set *set);
void ncr_cache_announce(struct ncr_set *set);

/* Waits, without the lock, for the next ncr_cache_announce(). */
int ncr_cache_await(struct ncr_set *set, unsigned int changes);

#endif /* _NCR_CACHE_H */
