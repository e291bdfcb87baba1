/* SPDX-License-Identifier: GPL-2.0-or-later */
/* KEKs and the descriptors of their sets, as Documentation/kek-sets.md defines them. */
#ifndef ZIA_KEKSET_H
#define ZIA_KEKSET_H

#include "codec.h"
#include "primitives.h"

#define KEK_ID_SIZE	16
#define KEK_REF_SIZE	(KEK_ID_SIZE + 4)
#define KEKSET_MAX_KEKS	8
#define KEKSET_SIZE(n)	(8 + (size_t)(n) * (KEK_REF_SIZE + SIV_IV_SIZE + KEY_SIZE))

struct kek_ref {
	uint8_t id[KEK_ID_SIZE];
	uint32_t epoch;
};

struct kek {
	struct kek_ref ref;
	uint8_t key[KEY_SIZE];
};

struct kekset {
	struct bytes descriptor;	/* a view of what was parsed */
	bool local;			/* its one KEK is a local key */
	size_t count;
	struct kek_ref refs[KEKSET_MAX_KEKS];
};

struct kek_ref get_kek_ref(struct reader *in);
void put_kek_ref(struct writer *out, const struct kek_ref *ref);
bool kek_ref_equal(const struct kek_ref *a, const struct kek_ref *b);
/* The KEK that a local key stands for. */
void kek_from_local_key(struct kek *kek, const uint8_t key[KEY_SIZE]);

/*
 * Reads the descriptor at the front of @data, which may go on after it.
 * -EPROTONOSUPPORT: its version is unknown. -EBADMSG: it is not a descriptor.
 */
int kekset_parse(struct kekset *set, struct bytes data);
/* False if @kek is not in @set, or the descriptor was changed. */
bool kekset_open(const struct kekset *set, const struct kek *kek, uint8_t set_key[KEY_SIZE]);
/* Writes a descriptor, with a new set key, for 1 to KEKSET_MAX_KEKS different KEKs on tokens. */
void kekset_make(struct writer *out, const struct kek *const *keks, size_t count);

/* The keys below a directory key. */
void dirkey_siv_key(uint8_t out[KDF_SIZE], const uint8_t dirkey[KEY_SIZE]);
void dirkey_xts_key(uint8_t out[KDF_SIZE], const uint8_t dirkey[KEY_SIZE], struct bytes nonce);

#endif /* ZIA_KEKSET_H */
