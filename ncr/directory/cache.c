// SPDX-License-Identifier: GPL-2.0-only
/* The directory keys that a set has in memory, and their expiry. */

#include <linux/slab.h>

#include "cache.h"

/* About 12 MiB. A key that has been pushed out is only fetched again. */
#define MAX_ENTRIES	65536
/* A user can make hundreds of sets. Beyond this many keys in all, only small sets grow. */
#define MAX_TOTAL	262144
#define SMALL_SET	512

static atomic_t total;

#define to_entry(rb) rb_entry(rb, struct ncr_entry, node)

/* A tree, since whoever can write to the disk chooses what is looked up. */
static int compare_entry(const void *key, const struct rb_node *node)
{
	return memcmp(key, &to_entry(node)->dirkey, sizeof(struct ncr_dirkey));
}

static bool entry_precedes(struct rb_node *a, const struct rb_node *b)
{
	return compare_entry(&to_entry(a)->dirkey, b) < 0;
}

struct ncr_entry *ncr_entry_new(const struct ncr_dirkey *key)
{
	struct ncr_entry *entry = kzalloc(sizeof(*entry), GFP_NOFS | __GFP_ACCOUNT);

	if (entry && key)
		entry->dirkey = *key;
	return entry;
}

struct ncr_entry *ncr_cache_find(struct ncr_set *set, const struct ncr_dirkey *key)
{
	lockdep_assert_held(&set->lock);
	return rb_entry_safe(rb_find(key, &set->entries, compare_entry), struct ncr_entry, node);
}

static void forget_siv_key(struct ncr_set *set)
{
	ncr_siv_forget(&set->siv);
	set->siv_entry = NULL;
}

void ncr_cache_remove(struct ncr_set *set, struct ncr_entry *entry)
{
	lockdep_assert_held(&set->lock);
	if (entry == set->siv_entry)
		forget_siv_key(set);
	if (entry->state == NCR_ENTRY_AWAITED)
		ncr_cache_announce(set);
	rb_erase(&entry->node, &set->entries);
	list_del(&entry->link);
	set->entry_count--;
	atomic_dec(&total);
	kfree_sensitive(entry);
}

void ncr_cache_add(struct ncr_set *set, struct ncr_entry *entry)
{
	lockdep_assert_held(&set->lock);
	if (set->entry_count >= (atomic_inc_return(&total) > MAX_TOTAL ? SMALL_SET : MAX_ENTRIES))
		ncr_cache_remove(set, list_first_entry(&set->by_use, struct ncr_entry, link));
	rb_add(&entry->node, &set->entries, entry_precedes);
	list_add_tail(&entry->link, &set->by_use);
	set->entry_count++;
	entry->used = true;
}

void ncr_cache_touch(struct ncr_set *set, struct ncr_entry *entry)
{
	list_move_tail(&entry->link, &set->by_use);
	entry->used = true;
}

static void empty_pool(struct ncr_set *set)
{
	struct ncr_entry *entry, *next;

	list_for_each_entry_safe(entry, next, &set->pool, link)
		kfree_sensitive(entry);
	INIT_LIST_HEAD(&set->pool);
	set->pool_count = 0;
}

/* Replies that are on their way will find nothing that awaits them. */
void ncr_cache_clear(struct ncr_set *set)
{
	struct ncr_entry *entry, *next;

	list_for_each_entry_safe(entry, next, &set->by_use, link)
		ncr_cache_remove(set, entry);
	empty_pool(set);
	set->refill = NULL;
	forget_siv_key(set);
	ncr_cache_announce(set);
}

void ncr_cache_announce(struct ncr_set *set)
{
	lockdep_assert_held(&set->lock);
	WRITE_ONCE(set->changes, set->changes + 1);
	wake_up_all(&set->changed);
}

int ncr_cache_await(struct ncr_set *set, unsigned int changes)
{
	return wait_event_killable(set->changed, READ_ONCE(set->changes) != changes) ? -EINTR : 0;
}

unsigned long ncr_set_age(struct ncr_set *set, bool all)
{
	struct ncr_entry *entry, *next;

	guard(mutex)(&set->lock);
	list_for_each_entry_safe(entry, next, &set->by_use, link) {
		if (entry->state == NCR_ENTRY_AWAITED)
			continue;
		if (all || !entry->used)
			ncr_cache_remove(set, entry);
		else
			entry->used = false;
	}
	if (all || !set->pool_used)
		empty_pool(set);
	set->pool_used = false;

	/* A derivation leaves its key there, and names no entry. */
	if (!set->siv_entry)
		forget_siv_key(set);
	return set->entry_count + set->pool_count + !!set->refill;
}
EXPORT_SYMBOL_GPL(ncr_set_age);
