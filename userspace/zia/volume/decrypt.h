/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cryptography of Documentation/zia-format.md. */
#ifndef ZIA_LOWER_DECRYPT_H
#define ZIA_LOWER_DECRYPT_H

#include "sets.h"

/* From the best to the worst. */
enum health {
	HEALTH_SOUND,
	HEALTH_LOCKED,		/* well formed, but no key that was given opens it */
	HEALTH_UNWRITTEN,	/* as a crash leaves what was being made */
	HEALTH_DAMAGED,
	HEALTH_UNREADABLE,
};

struct dirkey {
	const struct set *set;	/* NULL if that is unknown */
	bool is_open;
	uint8_t key[KEY_SIZE];	/* these two if it is open */
	uint8_t siv[KDF_SIZE];
};

enum health dirkey_open(struct dirkey *key, const struct key_ref *ref);
/* The MAC that SIV gives an empty text. */
struct bytes dirkey_mac(const struct dirkey *key, struct bytes context, const char *label);

/* Fills @key, and @text if it is sound. */
enum health envelope_open(struct bytes envelope, const char *label, struct bytes extra,
			  struct dirkey *key, struct bytes *text);

enum name_form {
	NAME_FOREIGN,
	NAME_SHORT,
	NAME_LONG,
};

enum name_form name_form(const char *lower);
/* The whole ciphertext of a name in @dir. Its data is NULL if the sidecar is missing or damaged. */
struct bytes name_ciphertext(int dir, const char *lower);
/* NULL unless it is a name under @key. */
const char *name_decrypt(const struct dirkey *key, struct bytes ciphertext);
/* The entry by which the directory with @key vouches for its subdirectory @name. */
const char *grant_name(const struct dirkey *key, const struct set *set, const char *name);

#endif /* ZIA_LOWER_DECRYPT_H */
