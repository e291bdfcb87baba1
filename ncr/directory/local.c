// SPDX-License-Identifier: GPL-2.0-only
/* The token's part, for a set whose one KEK is a key in this module. */

#include <crypto/utils.h>
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <ncr/vectors.h>

#include "base/keywrap.h"
#include "base/wipe.h"
#include "cache.h"
#include "key/key.h"
#include "local.h"

struct secrets {
	u8 derived[NCR_KDF_SIZE];
	u8 set_key[NCR_KDF_KEY_SIZE];
};

void ncr_local_kek_put(struct ncr_key *kek)
{
	ncr_key_put(kek);
}
EXPORT_SYMBOL_GPL(ncr_local_kek_put);

bool ncr_local_kek_equal(const struct ncr_key *a, const struct ncr_key *b)
{
	struct ncr_bytes x = ncr_key_bytes(a, NCR_ATTR_SECRET);
	struct ncr_bytes y = ncr_key_bytes(b, NCR_ATTR_SECRET);

	return x.len == y.len && !crypto_memneq(x.data, y.data, x.len);
}
EXPORT_SYMBOL_GPL(ncr_local_kek_equal);

/* Names @kek in @ref, and keys @siv for its slot. */
static int local_prepare(struct ncr_siv *siv, const struct ncr_key *kek, struct secrets *secrets,
			 struct ncr_kek_ref *ref)
{
	static const struct ncr_siv_context id = { "ncr kek id 1" };
	struct ncr_bytes secret = ncr_key_bytes(kek, NCR_ATTR_SECRET);
	int err;

	if (secret.len != NCR_KDF_KEY_SIZE)
		return -ENOKEY;
	err = ncr_siv_derive(siv, secret.data, &id, secrets->derived);
	memcpy(ref->id, secrets->derived, sizeof(ref->id));
	ref->epoch = 0;
	return err ?: ncr_descriptor_slot_key(siv, secret.data, secrets->derived) ?:
	       ncr_siv_set_key(siv, secrets->derived);
}

int ncr_local_make(const struct ncr_key *kek, u8 descriptor[NCR_SET_MAX_SIZE])
{
	struct secrets *secrets __free(wipe) = kmalloc(sizeof(*secrets), GFP_KERNEL);
	struct ncr_descriptor *head = (struct ncr_descriptor *)descriptor;
	struct ncr_siv_context context;
	struct ncr_siv siv;
	int err;

	err = secrets ? ncr_siv_init(&siv) : -ENOMEM;
	if (err)
		return err;
	ncr_descriptor_init(head, 1, true);
	context = ncr_descriptor_context(head);
	get_random_bytes(secrets->set_key, sizeof(secrets->set_key));
	err = local_prepare(&siv, kek, secrets, head->keks) ?:
	      ncr_siv_encrypt(&siv, &context, secrets->set_key, sizeof(secrets->set_key),
			      descriptor + context.len);
	ncr_siv_exit(&siv);
	return err ?: (int)ncr_descriptor_size(head);
}

static int open_slot(struct ncr_set *set, const struct ncr_key *kek, struct secrets *secrets)
{
	struct ncr_siv_context context = ncr_descriptor_context(set->descriptor);
	struct ncr_kek_ref ref;
	int err;

	err = local_prepare(&set->siv, kek, secrets, &ref);
	if (err)
		return err;
	if (memcmp(&ref, set->descriptor->keks, sizeof(ref)))
		return -ENOKEY;
	return ncr_siv_decrypt(&set->siv, &context, (u8 *)set->descriptor + context.len,
			       NCR_SLOT_SIZE, secrets->set_key);
}

/* Only the set key is kept. */
int ncr_local_open(struct ncr_set *set, const struct ncr_key *kek)
{
	struct secrets *secrets __free(wipe) = kmalloc(sizeof(*secrets), GFP_KERNEL);
	int err;

	guard(ncr_vectors)();
	if (!kek)
		return -ENOKEY;
	if (!secrets)
		return -ENOMEM;
	err = open_slot(set, kek, secrets);
	ncr_siv_forget(&set->siv);
	if (err)
		return err;
	set->wrapper = ncr_tfm_skcipher(&set->tfms, "ecb(aes)",
					(struct ncr_bytes){ secrets->set_key, NCR_KDF_KEY_SIZE });
	return PTR_ERR_OR_ZERO(set->wrapper);
}

static int run_wrap(struct ncr_set *set, int (*run)(struct crypto_skcipher *, u8 *, size_t),
		    u8 *data)
{
	unsigned int flags = memalloc_nofs_save();
	int err = run(set->wrapper, data, NCR_DIRKEY_SIZE);

	ncr_wipe_saved_vectors();
	memalloc_nofs_restore(flags);
	return err == -EBADMSG ? -EIO : err;
}

static struct ncr_entry *local_finish(struct ncr_set *set, struct ncr_entry *entry, int err)
{
	if (err) {
		kfree_sensitive(entry);
		return ERR_PTR(err);
	}
	ncr_cache_add(set, entry);
	return entry;
}

struct ncr_entry *ncr_local_unwrap(struct ncr_set *set, const struct ncr_dirkey *key)
{
	struct ncr_entry *entry = ncr_entry_new(key);
	struct ncr_dirkey text = *key;
	int err;

	if (!entry)
		return ERR_PTR(-ENOMEM);
	err = run_wrap(set, ncr_kw_decrypt, text.wrapped);
	memcpy(entry->secret, text.wrapped + NCR_WRAP_ALIGN, sizeof(entry->secret));
	memzero_explicit(&text, sizeof(text));
	return local_finish(set, entry, err);
}

struct ncr_entry *ncr_local_generate(struct ncr_set *set)
{
	struct ncr_entry *entry = ncr_entry_new(NULL);

	if (!entry)
		return ERR_PTR(-ENOMEM);
	get_random_bytes(entry->secret, sizeof(entry->secret));
	memcpy(entry->dirkey.wrapped + NCR_WRAP_ALIGN, entry->secret, sizeof(entry->secret));
	return local_finish(set, entry, run_wrap(set, ncr_kw_encrypt, entry->dirkey.wrapped));
}
