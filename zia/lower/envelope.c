// SPDX-License-Identifier: GPL-2.0-only

#include <linux/random.h>
#include <linux/string.h>
#include <linux/zia.h>
#include <uapi/linux/limits.h>

#include "base/log.h"
#include "envelope.h"

#define CLEAR_SIZE	offsetof(struct zia_envelope, mac)

static_assert(sizeof(struct zia_keyref) == 44 && sizeof(struct zia_envelope) == 76);

struct binding {
	struct ncr_siv_context context;
	u8 data[CLEAR_SIZE + XATTR_NAME_MAX];
};

void zia_keyref_init(struct zia_keyref *ref, const struct zia_key *key)
{
	ref->version = key->set->version;
	memcpy(ref->tag, key->set->tag, sizeof(ref->tag));
	ref->key = key->dirkey;
}

/* @set may be NULL. */
bool zia_keyref_is_of(const struct zia_keyref *ref, const struct zia_set *set)
{
	return set && ref->version == set->version &&
	       !memcmp(ref->tag, set->tag, sizeof(ref->tag));
}

static void make_binding(struct binding *binding, const struct zia_envelope *envelope,
			 const struct zia_purpose *purpose)
{
	size_t extra = purpose->name ? strnlen(purpose->name, XATTR_NAME_MAX) : 0;

	memcpy(binding->data, envelope, CLEAR_SIZE);
	if (extra)
		memcpy(binding->data + CLEAR_SIZE, purpose->name, extra);
	binding->context.label = purpose->label;
	binding->context.data = binding->data;
	binding->context.len = CLEAR_SIZE + extra;
}

int zia_envelope_seal(struct zia_envelope *envelope, const struct zia_key *key,
		      const struct zia_purpose *purpose, const void *plaintext, size_t len)
{
	struct binding binding;

	zia_keyref_init(&envelope->ref, key);
	get_random_bytes(envelope->nonce, sizeof(envelope->nonce));
	make_binding(&binding, envelope, purpose);
	return ncr_dirkey_encrypt(key->set->ncr, &key->dirkey, &binding.context, plaintext, len,
				  (u8 *)envelope + CLEAR_SIZE);
}

int zia_envelope_open(const struct zia_envelope *envelope, const struct inode *lower,
		      struct zia_set *set, const struct zia_purpose *purpose, void *plaintext,
		      size_t len)
{
	struct binding binding;
	int err;

	if (!zia_keyref_is_of(&envelope->ref, set))
		return zia_eio(lower, "its %s is damaged, or is of another set", purpose->noun);
	make_binding(&binding, envelope, purpose);
	err = ncr_dirkey_decrypt(set->ncr, &envelope->ref.key, &binding.context,
				 (const u8 *)envelope + CLEAR_SIZE, NCR_SIV_SIZE + len, plaintext);
	if (err == -EBADMSG)
		return zia_eio(lower, "its %s is not authentic", purpose->noun);
	return zia_explain(err, lower, ZIA_BAD_DIRKEY);
}
