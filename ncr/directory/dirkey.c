// SPDX-License-Identifier: GPL-2.0-only
/* What a file system can have done with a directory key. */

#include <crypto/skcipher.h>
#include <linux/slab.h>
#include <ncr/vectors.h>

#include "base/tfm.h"
#include "base/wipe.h"
#include "cache.h"
#include "fetch.h"
#include "local.h"
#include "tag.h"

/* With this many fresh keys left, more are asked for. */
#define POOL_LOW 32

/* Finds the key, or unwraps it if that needs no token. NULL if a token must be asked. */
static struct ncr_entry *find_dirkey(struct ncr_set *set, const struct ncr_dirkey *key)
{
	struct ncr_entry *entry = set->siv_entry;
	int err;

	if (!entry || memcmp(&entry->dirkey, key, sizeof(*key)))
		entry = ncr_cache_find(set, key);
	if (!entry)
		return ncr_set_is_local(set) ? ncr_local_unwrap(set, key) : NULL;
	if (entry->state == NCR_ENTRY_AWAITED)
		return NULL;
	if (!entry->state) {
		ncr_cache_touch(set, entry);
		return entry;
	}
	err = entry->state;
	ncr_cache_remove(set, entry);
	return ERR_PTR(err);
}

/* Returns with the set's lock held, unless it fails. */
static struct ncr_entry *lock_entry(struct ncr_set *set, const struct ncr_dirkey *key)
{
	struct ncr_entry *entry;
	unsigned int changes;
	int err;

	do {
		mutex_lock(&set->lock);
		entry = find_dirkey(set, key);
		if (!IS_ERR_OR_NULL(entry))
			return entry;
		changes = set->changes;
		mutex_unlock(&set->lock);
		err = PTR_ERR_OR_ZERO(entry) ?: ncr_fetch_keys(set, key, 1) ?:
		      ncr_cache_await(set, changes);
	} while (!err);
	return ERR_PTR(err);
}

int ncr_dirkey_load(struct ncr_set *set, const struct ncr_dirkey *key)
{
	struct ncr_entry *entry = lock_entry(set, key);

	if (IS_ERR(entry))
		return PTR_ERR(entry);
	mutex_unlock(&set->lock);
	return 0;
}
EXPORT_SYMBOL_GPL(ncr_dirkey_load);

void ncr_dirkey_prefetch(struct ncr_set *set, const struct ncr_dirkey *keys, unsigned int count)
{
	unsigned int done;

	if (ncr_set_is_local(set))
		return;
	for (done = 0; done < count; done += NCR_FETCH_MAX) {
		if (ncr_fetch_keys(set, keys + done, min(count - done, NCR_FETCH_MAX)))
			return;
	}
}
EXPORT_SYMBOL_GPL(ncr_dirkey_prefetch);

/* NULL if a token must be asked. */
static struct ncr_entry *take_fresh(struct ncr_set *set)
{
	struct ncr_entry *entry = list_first_entry_or_null(&set->pool, struct ncr_entry, link);
	int err = set->refill_error;

	set->refill_error = 0;
	if (ncr_set_is_local(set))
		return ncr_local_generate(set);
	if (!entry)
		return ERR_PTR(err);
	list_del(&entry->link);
	set->pool_count--;
	set->pool_used = true;
	ncr_cache_add(set, entry);
	return entry;
}

int ncr_dirkey_create(struct ncr_set *set, struct ncr_dirkey *key)
{
	struct ncr_entry *entry;
	unsigned int changes;
	bool low;
	int err;

	do {
		mutex_lock(&set->lock);
		entry = take_fresh(set);
		if (!IS_ERR_OR_NULL(entry))
			*key = entry->dirkey;
		low = set->pool_count < POOL_LOW && !set->refill && !ncr_set_is_local(set);
		changes = set->changes;
		mutex_unlock(&set->lock);

		if (IS_ERR(entry))
			return PTR_ERR(entry);
		err = low ? ncr_fetch_fresh(set) : 0;
		if (entry)
			return 0;
		err = err ?: ncr_cache_await(set, changes);
	} while (!err);
	return err;
}
EXPORT_SYMBOL_GPL(ncr_dirkey_create);

static int derive_subkey(struct ncr_set *set, const struct ncr_entry *entry,
			 const struct ncr_siv_context *context, u8 *out)
{
	set->siv_entry = NULL;
	return ncr_siv_derive(&set->siv, entry->secret, context, out);
}

static int ready_siv(struct ncr_set *set, struct ncr_entry *entry)
{
	static const struct ncr_siv_context context = { "ncr siv 1" };
	int err;

	if (set->siv_entry == entry)
		return 0;
	if (!entry->has_siv_key) {
		err = derive_subkey(set, entry, &context, entry->siv_key);
		if (err)
			return err;
		entry->has_siv_key = true;
	}
	err = ncr_siv_set_key(&set->siv, entry->siv_key);
	set->siv_entry = err ? NULL : entry;
	return err;
}

static int run_siv(ncr_siv_fn *run, struct ncr_set *set, const struct ncr_dirkey *key,
		   const struct ncr_siv_context *context, const void *in, size_t len, void *out)
{
	struct ncr_entry *entry = lock_entry(set, key);
	int err;

	if (IS_ERR(entry))
		return PTR_ERR(entry);
	set->siv.memo = &entry->siv_memo;
	err = ready_siv(set, entry) ?: run(&set->siv, context, in, len, out);
	set->siv.memo = NULL;
	mutex_unlock(&set->lock);
	return err;
}

int ncr_dirkey_encrypt(struct ncr_set *set, const struct ncr_dirkey *key,
		       const struct ncr_siv_context *context, const void *in, size_t len, void *out)
{
	return run_siv(ncr_siv_encrypt, set, key, context, in, len, out);
}
EXPORT_SYMBOL_GPL(ncr_dirkey_encrypt);

int ncr_dirkey_decrypt(struct ncr_set *set, const struct ncr_dirkey *key,
		       const struct ncr_siv_context *context, const void *in, size_t len, void *out)
{
	return run_siv(ncr_siv_decrypt, set, key, context, in, len, out);
}
EXPORT_SYMBOL_GPL(ncr_dirkey_decrypt);

/* Returns NCR_KDF_SIZE bytes, for the caller to wipe and free. */
static u8 *derive_file_key(struct ncr_set *set, const struct ncr_dirkey *key, const char *label,
			   const u8 *nonce)
{
	u8 *secret __free(wipe) = kmalloc(NCR_KDF_SIZE, GFP_NOFS);
	const struct ncr_siv_context context = { label, nonce, NCR_FILE_NONCE_SIZE };
	struct ncr_entry *entry;
	int err;

	if (!secret)
		return ERR_PTR(-ENOMEM);
	entry = lock_entry(set, key);
	if (IS_ERR(entry))
		return ERR_CAST(entry);
	err = derive_subkey(set, entry, &context, secret);
	mutex_unlock(&set->lock);
	return err ? ERR_PTR(err) : no_free_ptr(secret);
}

static int key_file_cipher(struct crypto_skcipher *tfm, struct ncr_set *set,
			   const struct ncr_dirkey *key, const u8 *nonce)
{
	u8 *secret __free(wipe) = derive_file_key(set, key, "ncr xts 1", nonce);

	guard(ncr_vectors)();
	return PTR_ERR_OR_ZERO(secret) ?: crypto_skcipher_setkey(tfm, secret, NCR_KDF_SIZE);
}

struct crypto_skcipher *ncr_dirkey_file_cipher(struct ncr_set *set, const struct ncr_dirkey *key,
					       const u8 nonce[NCR_FILE_NONCE_SIZE])
{
	/* No accelerator: it would keep a key where we cannot wipe it, or allocate in writeback. */
	u32 unwanted = CRYPTO_ALG_KERN_DRIVER_ONLY | CRYPTO_ALG_ALLOCATES_MEMORY;
	struct crypto_skcipher *tfm = crypto_alloc_skcipher("xts(aes)", 0, unwanted);
	int err;

	if (IS_ERR(tfm))
		return ERR_PTR(ncr_tfm_error(PTR_ERR(tfm)));
	err = key_file_cipher(tfm, set, key, nonce);
	if (err) {
		crypto_free_skcipher(tfm);
		return ERR_PTR(err);
	}
	return tfm;
}
EXPORT_SYMBOL_GPL(ncr_dirkey_file_cipher);

struct ncr_tag_key *ncr_dirkey_tag_key(struct ncr_set *set, const struct ncr_dirkey *key,
				       const u8 nonce[NCR_FILE_NONCE_SIZE])
{
	u8 *secret __free(wipe) = derive_file_key(set, key, "ncr tag 1", nonce);

	return IS_ERR(secret) ? ERR_CAST(secret) : ncr_tag_key_new(secret);
}
EXPORT_SYMBOL_GPL(ncr_dirkey_tag_key);
