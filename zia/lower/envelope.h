/* SPDX-License-Identifier: GPL-2.0-only */
/* What lets a file, a symlink or an attribute stand alone: it names its own key. */
#ifndef _ZIA_ENVELOPE_H
#define _ZIA_ENVELOPE_H

#include <ncr/directory.h>

#include "base/set.h"

/* How a keyfile or an envelope starts on disk. */
struct zia_keyref {
	u8 version;
	u8 tag[ZIA_TAG_SIZE];
	struct ncr_dirkey key;
};

struct zia_envelope {
	struct zia_keyref ref;
	u8 nonce[NCR_FILE_NONCE_SIZE];
	u8 mac[NCR_SIV_SIZE];
	u8 ciphertext[];
};

/**
 * struct zia_purpose - what an envelope holds; opening it must give the same
 * @label: such as ZIA_LABEL_FILE
 * @noun: what the log calls it
 * @name: an attribute's name, or NULL
 */
struct zia_purpose {
	const char *label;
	const char *noun;
	const char *name;
};

void zia_keyref_init(struct zia_keyref *ref, const struct zia_key *key);
bool zia_keyref_is_of(const struct zia_keyref *ref, const struct zia_set *set);

/*
 * Neither checks who calls. @len counts the plaintext, which may be empty.
 * Their errors are those of ncr_dirkey_encrypt(), but an envelope that is
 * damaged, too new or of another set is -EIO, and is logged as @lower's.
 */
int zia_envelope_seal(struct zia_envelope *envelope, const struct zia_key *key,
		      const struct zia_purpose *purpose, const void *plaintext, size_t len);
int zia_envelope_open(const struct zia_envelope *envelope, const struct inode *lower,
		      struct zia_set *set, const struct zia_purpose *purpose, void *plaintext,
		      size_t len);

#endif /* _ZIA_ENVELOPE_H */
