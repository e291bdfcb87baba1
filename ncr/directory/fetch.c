// SPDX-License-Identifier: GPL-2.0-only
/* Asking a token for directory keys, old and new. */

#include <linux/slab.h>

#include "cache.h"
#include "fetch.h"

#define POOL_REFILL 64

/* One request. Its body is the set's descriptor, and then what is asked for. */
struct ncr_fetch {
	struct ncr_set *set;
	unsigned int count;
	struct ncr_dirkey *keys;	/* in @body */
	u8 body[];
};

struct unwrapped {
	u8 good;
	u8 secret[NCR_KDF_KEY_SIZE];
};

struct fresh {
	struct ncr_dirkey dirkey;
	u8 secret[NCR_KDF_KEY_SIZE];
};

static struct ncr_fetch *fetch_new(struct ncr_set *set, size_t room)
{
	size_t len = ncr_descriptor_size(set->descriptor);
	struct ncr_fetch *fetch = kzalloc(struct_size(fetch, body, len + room), GFP_NOFS);

	if (!fetch)
		return NULL;
	refcount_inc(&set->ref);
	fetch->set = set;
	memcpy(fetch->body, set->descriptor, len);
	fetch->keys = (struct ncr_dirkey *)(fetch->body + len);
	return fetch;
}

static void fetch_free(struct ncr_fetch *fetch)
{
	ncr_set_put(fetch->set);
	kfree(fetch);
}

/* What a caller is told. One who may not use the set has been turned away before this. */
static int fetch_errno(int err, size_t len, size_t expected)
{
	if (err == -EAGAIN || err == -EACCES)
		return -EAGAIN;
	if (err == -ENOMEM || err == -EDQUOT)
		return err;
	return err || len != expected ? -EIO : 0;
}

/* Such an error is not kept, where it would outlast its cause. Whoever waits will ask again. */
static bool is_passing(int err)
{
	return err == -EAGAIN || err == -EDQUOT || err == -ENOMEM;
}

/* @done is called even if this fails. */
static int fetch_send(struct ncr_fetch *fetch, enum ncr_token_service service, size_t len,
		      ncr_token_done_t *done)
{
	const struct ncr_descriptor *descriptor = fetch->set->descriptor;
	int err;

	err = ncr_token_ask(INVALID_UID, descriptor->keks, descriptor->count, service, fetch->body,
			    ncr_descriptor_size(descriptor) + len, done, fetch);
	if (err)
		done(fetch, err, NULL, 0);
	return fetch_errno(err, 0, 0);
}

static void fetch_complete(struct ncr_set *set, const struct ncr_dirkey *key, int err,
			   const struct unwrapped *answer)
{
	struct ncr_entry *entry = ncr_cache_find(set, key);

	if (!entry || entry->state != NCR_ENTRY_AWAITED)
		return;
	if (is_passing(err) || set->closing) {
		ncr_cache_remove(set, entry);
		return;
	}
	entry->state = err ?: (answer->good == 1 ? 0 : -EIO);
	if (!entry->state) {
		memcpy(entry->secret, answer->secret, sizeof(entry->secret));
		set->exposed = true;
	}
}

static void keys_arrived(void *context, int err, const u8 *reply, size_t len)
{
	const struct unwrapped *answers = (const struct unwrapped *)reply;
	struct ncr_fetch *fetch = context;
	struct ncr_set *set = fetch->set;
	unsigned int i;

	err = fetch_errno(err, len, fetch->count * sizeof(*answers));
	scoped_guard(mutex, &set->lock) {
		for (i = 0; i < fetch->count; i++)
			fetch_complete(set, &fetch->keys[i], err, err ? NULL : &answers[i]);
		ncr_cache_announce(set);
	}
	fetch_free(fetch);
}

/* Gives each key that has no entry one that awaits @fetch. */
static int fetch_claim(struct ncr_fetch *fetch, const struct ncr_dirkey *keys, unsigned int count)
{
	struct ncr_set *set = fetch->set;
	struct ncr_entry *entry;

	guard(mutex)(&set->lock);
	if (set->closing)
		return -EAGAIN;
	for (; count; count--, keys++) {
		if (ncr_cache_find(set, keys))
			continue;
		entry = ncr_entry_new(keys);
		if (!entry)
			return -ENOMEM;
		entry->state = NCR_ENTRY_AWAITED;
		ncr_cache_add(set, entry);
		set->round_trips += !fetch->count;
		fetch->keys[fetch->count++] = *keys;
	}
	return 0;
}

int ncr_fetch_keys(struct ncr_set *set, const struct ncr_dirkey *keys, unsigned int count)
{
	struct ncr_fetch *fetch = fetch_new(set, count * sizeof(*keys));
	int err;

	if (!fetch)
		return -ENOMEM;
	err = fetch_claim(fetch, keys, count);
	if (fetch->count)
		return fetch_send(fetch, NCR_TOKEN_UNWRAP, fetch->count * sizeof(*keys),
				  keys_arrived);
	fetch_free(fetch);
	return err;
}

static int fill_pool(struct ncr_set *set, const struct fresh *fresh, unsigned int count)
{
	struct ncr_entry *entry;

	set->exposed = true;
	set->pool_used = true;
	for (; count; count--, fresh++) {
		entry = ncr_entry_new(&fresh->dirkey);
		if (!entry)
			return -ENOMEM;
		memcpy(entry->secret, fresh->secret, sizeof(entry->secret));
		list_add_tail(&entry->link, &set->pool);
		set->pool_count++;
	}
	return 0;
}

static void fresh_arrived(void *context, int err, const u8 *reply, size_t len)
{
	struct ncr_fetch *fetch = context;
	struct ncr_set *set = fetch->set;

	scoped_guard(mutex, &set->lock) {
		if (set->refill != fetch)
			break;
		err = set->closing ? -EAGAIN :
		      fetch_errno(err, len, fetch->count * sizeof(struct fresh)) ?:
		      fill_pool(set, (const struct fresh *)reply, fetch->count);
		set->refill = NULL;
		set->refill_error = is_passing(err) ? 0 : err;
		ncr_cache_announce(set);
	}
	fetch_free(fetch);
}

int ncr_fetch_fresh(struct ncr_set *set)
{
	struct ncr_fetch *fetch = fetch_new(set, sizeof(u8));
	bool needed;
	int err;

	if (!fetch)
		return -ENOMEM;
	scoped_guard(mutex, &set->lock) {
		err = set->closing ? -EAGAIN : 0;
		needed = !err && !set->refill;
		if (needed) {
			set->refill = fetch;
			set->round_trips++;
		}
	}
	if (!needed) {
		fetch_free(fetch);
		return err;
	}
	fetch->count = POOL_REFILL;
	fetch->body[ncr_descriptor_size(set->descriptor)] = POOL_REFILL;
	return fetch_send(fetch, NCR_TOKEN_FRESH, sizeof(u8), fresh_arrived);
}
