/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The building blocks of Documentation/kek-sets.md. */
#ifndef ZIA_PRIMITIVES_H
#define ZIA_PRIMITIVES_H

#include "common/bytes.h"

#define KEY_SIZE		32	/* a KEK, a set key or a directory key */
#define KDF_SIZE		64	/* a SIV key or an XTS key */
#define SIV_IV_SIZE		16
#define WRAPPED_KEY_SIZE	40

void kdf(uint8_t out[KDF_SIZE], const uint8_t key[KEY_SIZE], const char *label,
	 struct bytes context);

/* Writes SIV_IV_SIZE + @text.len bytes. @label is not empty, and @out overlaps no input. */
void siv_encrypt(uint8_t *out, const uint8_t key[KDF_SIZE], struct bytes context,
		 const char *label, struct bytes text);
/* Writes @sealed.len - SIV_IV_SIZE bytes. They are zeros if it returns false. */
bool siv_decrypt(uint8_t *out, const uint8_t key[KDF_SIZE], struct bytes context,
		 const char *label, struct bytes sealed);

void key_wrap(uint8_t wrapped[WRAPPED_KEY_SIZE], const uint8_t set_key[KEY_SIZE],
	      const uint8_t key[KEY_SIZE]);

/* As a token's reply has it. */
struct unwrapped {
	uint8_t good;
	uint8_t key[KEY_SIZE];	/* zeros unless it is good */
};

/* @wrapped is a whole number of keys. */
void keys_unwrap(struct unwrapped *keys, const uint8_t set_key[KEY_SIZE], struct bytes wrapped);

#endif /* ZIA_PRIMITIVES_H */
