// SPDX-License-Identifier: GPL-2.0-only
/* Caches of the crypto API's transforms. */

#include <crypto/aead.h>
#include <crypto/hash.h>
#include <crypto/skcipher.h>
#include <linux/slab.h>

#include "tfm.h"

struct entry {
	struct llist_node node;
	const char *name;
	void *tfm;
	struct crypto_tfm *base;
	void *ballast;
};

/* Leaves in @entry whatever it allocated, even if it then fails. */
typedef int (*setup_fn)(struct entry *entry, struct ncr_bytes key);

static int setup_shash(struct entry *entry, struct ncr_bytes key)
{
	struct crypto_shash *tfm = crypto_alloc_shash(entry->name, 0, 0);

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	entry->tfm = tfm;
	entry->base = crypto_shash_tfm(tfm);
	return key.len ? crypto_shash_setkey(tfm, key.data, key.len) : 0;
}

static int setup_ahash(struct entry *entry, struct ncr_bytes key)
{
	struct crypto_ahash *tfm = crypto_alloc_ahash(entry->name, 0, 0);

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	entry->tfm = tfm;
	entry->base = crypto_ahash_tfm(tfm);
	return key.len ? crypto_ahash_setkey(tfm, key.data, key.len) : 0;
}

/* AES-NI registers as asynchronous: asking for a synchronous cipher would get the tables. */
static int setup_skcipher(struct entry *entry, struct ncr_bytes key)
{
	struct crypto_skcipher *tfm = crypto_alloc_skcipher(entry->name, 0, 0);

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	entry->tfm = tfm;
	entry->base = crypto_skcipher_tfm(tfm);
	return crypto_skcipher_setkey(tfm, key.data, key.len);
}

static int setup_aead(struct entry *entry, struct ncr_bytes key)
{
	struct crypto_aead *tfm = crypto_alloc_aead(entry->name, 0, 0);

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	entry->tfm = tfm;
	entry->base = crypto_aead_tfm(tfm);
	return crypto_aead_setkey(tfm, key.data, key.len);
}

static void entry_free(struct entry *entry)
{
	crypto_destroy_tfm(entry->tfm, entry->base);
	kfree(entry->ballast);
	kfree(entry);
}

/* The crypto API charges no cgroup for a transform, so as much again is allocated that is. */
static int tfm_charge(struct entry *entry)
{
	entry->ballast = kmalloc(ksize(entry->tfm), GFP_KERNEL_ACCOUNT);
	return entry->ballast ? 0 : -ENOMEM;
}

static struct entry *tfm_find(struct llist_node *first, const char *name)
{
	struct entry *entry;

	llist_for_each_entry(entry, first, node) {
		if (!strcmp(entry->name, name))
			return entry;
	}
	return NULL;
}

/* Adds @new, or frees it and returns the entry of a thread that got there first. */
static struct entry *tfm_publish(struct ncr_tfm_cache *cache, struct entry *new)
{
	struct llist_node *first;
	struct entry *old;

	do {
		/* Pairs with the cmpxchg() of whoever added the first entry. */
		first = smp_load_acquire(&cache->entries.first);
		old = tfm_find(first, new->name);
		if (old) {
			entry_free(new);
			return old;
		}
		new->node.next = first;
	} while (cmpxchg(&cache->entries.first, first, &new->node) != first);
	return new;
}

static void *get_tfm(struct ncr_tfm_cache *cache, const char *name, struct ncr_bytes key,
		     setup_fn setup)
{
	/* Pairs with the cmpxchg() in tfm_publish(). */
	struct entry *entry = tfm_find(smp_load_acquire(&cache->entries.first), name);
	int err;

	if (entry)
		return entry->tfm;

	entry = kzalloc(sizeof(*entry), GFP_KERNEL_ACCOUNT);
	if (!entry)
		return ERR_PTR(-ENOMEM);
	entry->name = name;
	err = setup(entry, key) ?: tfm_charge(entry);
	if (err) {
		entry_free(entry);
		return ERR_PTR(ncr_tfm_error(err));
	}
	return tfm_publish(cache, entry)->tfm;
}

struct crypto_shash *ncr_tfm_shash(struct ncr_tfm_cache *cache, const char *name,
				   struct ncr_bytes key)
{
	return get_tfm(cache, name, key, setup_shash);
}

struct crypto_ahash *ncr_tfm_ahash(struct ncr_tfm_cache *cache, const char *name,
				   struct ncr_bytes key)
{
	return get_tfm(cache, name, key, setup_ahash);
}

struct crypto_skcipher *ncr_tfm_skcipher(struct ncr_tfm_cache *cache, const char *name,
					 struct ncr_bytes key)
{
	return get_tfm(cache, name, key, setup_skcipher);
}

struct crypto_aead *ncr_tfm_aead(struct ncr_tfm_cache *cache, const char *name,
				 struct ncr_bytes key)
{
	return get_tfm(cache, name, key, setup_aead);
}

/* The crypto API wipes a transform as it frees it. */
void ncr_tfm_cache_clear(struct ncr_tfm_cache *cache)
{
	struct entry *entry, *next;

	llist_for_each_entry_safe(entry, next, __llist_del_all(&cache->entries), node)
		entry_free(entry);
}
