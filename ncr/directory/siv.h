/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_SIV_H
#define _NCR_SIV_H

#include <crypto/aes.h>
#include <ncr/directory.h>

#define NCR_KDF_KEY_SIZE	AES_KEYSIZE_256
#define NCR_KDF_SIZE		64	/* a key for AES-256-SIV or AES-256-XTS */

/* One key's work on a label that comes with no context, which is most of a short message's. */
struct ncr_siv_memo {
	const char *label;
	u8 state[AES_BLOCK_SIZE];
};

/*
 * AES-SIV and the key derivation, which share AES-CMAC. Making transforms costs
 * far more than keying them, so one of these serves many keys, one at a time.
 */
struct ncr_siv {
	struct crypto_shash *cmac;
	struct crypto_lskcipher *ecb;
	struct ncr_siv_memo *memo;	/* of the present key; may be NULL */
};

int ncr_siv_init(struct ncr_siv *siv);
void ncr_siv_exit(struct ncr_siv *siv);

/* Displaces the key from ncr_siv_set_key(), and leaves @key in its place. */
int ncr_siv_derive(struct ncr_siv *siv, const u8 key[NCR_KDF_KEY_SIZE],
		   const struct ncr_siv_context *context, u8 out[NCR_KDF_SIZE]);
int ncr_siv_set_key(struct ncr_siv *siv, const u8 key[NCR_KDF_SIZE]);
void ncr_siv_forget(struct ncr_siv *siv);

typedef int ncr_siv_fn(struct ncr_siv *siv, const struct ncr_siv_context *context, const u8 *in,
		       size_t len, u8 *out);
ncr_siv_fn ncr_siv_encrypt, ncr_siv_decrypt;

#endif /* _NCR_SIV_H */
