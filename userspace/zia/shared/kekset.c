// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sodium.h>

#include "kekset.h"

#define MAGIC		"NCRK"
#define FORMAT_VERSION	1
#define SLOT_SIZE	(SIV_IV_SIZE + KEY_SIZE)
#define KEK_LABEL	"ncr kek 1"
#define SLOT_LABEL	"set key"

struct kek_ref get_kek_ref(struct reader *in)
{
	struct kek_ref ref;

	get_bytes(in, ref.id, sizeof(ref.id));
	ref.epoch = get_u32(in);
	return ref;
}

void put_kek_ref(struct writer *out, const struct kek_ref *ref)
{
	put_bytes(out, ref->id, sizeof(ref->id));
	put_u32(out, ref->epoch);
}

bool kek_ref_equal(const struct kek_ref *a, const struct kek_ref *b)
{
	return a->epoch == b->epoch && !memcmp(a->id, b->id, sizeof(a->id));
}

void kek_from_local_key(struct kek *kek, const uint8_t key[KEY_SIZE])
{
	uint8_t derived[KDF_SIZE];

	kdf(derived, key, "ncr kek id 1", bytes_of("", 0));
	memcpy(kek->ref.id, derived, KEK_ID_SIZE);
	kek->ref.epoch = 0;
	memmove(kek->key, key, KEY_SIZE);
	sodium_memzero(derived, sizeof(derived));
}

int kekset_parse(struct kekset *set, struct bytes data)
{
	struct reader in = READER(data);
	uint8_t version, place;

	if (!bytes_equal(get_view(&in, strlen(MAGIC)), bytes_of_string(MAGIC)))
		return -EBADMSG;
	version = get_u8(&in);
	if (!in.failed && version != FORMAT_VERSION)
		return -EPROTONOSUPPORT;
	set->count = get_u8(&in);
	place = get_u8(&in);
	set->local = place == 1;
	if (get_u8(&in) || place > 1 || !set->count ||
	    set->count > (set->local ? 1 : KEKSET_MAX_KEKS) || data.len < KEKSET_SIZE(set->count))
		return -EBADMSG;

	for (size_t i = 0; i < set->count; i++) {
		set->refs[i] = get_kek_ref(&in);
		for (size_t j = 0; j < i; j++)
			if (kek_ref_equal(&set->refs[i], &set->refs[j]))
				return -EBADMSG;
	}
	set->descriptor = bytes_of(data.data, KEKSET_SIZE(set->count));
	return 0;
}

bool kekset_open(const struct kekset *set, const struct kek *kek, uint8_t set_key[KEY_SIZE])
{
	struct bytes slots = set->descriptor;
	struct bytes head = bytes_take(&slots, slots.len - set->count * SLOT_SIZE);
	uint8_t siv_key[KDF_SIZE];
	bool good;

	for (size_t i = 0; i < set->count; i++) {
		struct bytes slot = bytes_take(&slots, SLOT_SIZE);

		if (!kek_ref_equal(&set->refs[i], &kek->ref))
			continue;
		kdf(siv_key, kek->key, KEK_LABEL, bytes_of("", 0));
		good = siv_decrypt(set_key, siv_key, head, SLOT_LABEL, slot);
		sodium_memzero(siv_key, sizeof(siv_key));
		return good;
	}
	return false;
}

void kekset_make(struct writer *out, const struct kek *const *keks, size_t count)
{
	uint8_t set_key[KEY_SIZE], siv_key[KDF_SIZE];
	size_t start = out->len;
	struct bytes head;

	put_bytes(out, MAGIC, strlen(MAGIC));
	put_u8(out, FORMAT_VERSION);
	put_u8(out, count);
	put_u16(out, 0);
	for (size_t i = 0; i < count; i++)
		put_kek_ref(out, &keks[i]->ref);
	head = bytes_of(out->data + start, out->len - start);

	randombytes_buf(set_key, sizeof(set_key));
	for (size_t i = 0; i < count; i++) {
		uint8_t *slot = put_space(out, SLOT_SIZE);

		if (!slot)
			break;
		kdf(siv_key, keks[i]->key, KEK_LABEL, bytes_of("", 0));
		siv_encrypt(slot, siv_key, head, SLOT_LABEL, bytes_of(set_key, sizeof(set_key)));
	}
	sodium_memzero(set_key, sizeof(set_key));
	sodium_memzero(siv_key, sizeof(siv_key));
}

void dirkey_siv_key(uint8_t out[KDF_SIZE], const uint8_t dirkey[KEY_SIZE])
{
	kdf(out, dirkey, "ncr siv 1", bytes_of("", 0));
}

void dirkey_xts_key(uint8_t out[KDF_SIZE], const uint8_t dirkey[KEY_SIZE], struct bytes nonce)
{
	kdf(out, dirkey, "ncr xts 1", nonce);
}
