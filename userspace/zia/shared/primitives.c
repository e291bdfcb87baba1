// SPDX-License-Identifier: GPL-2.0-or-later
#include <nettle/cmac.h>
#include <nettle/nist-keywrap.h>
#include <nettle/siv-cmac.h>
#include <sodium.h>

#include "primitives.h"

static const uint8_t wrap_iv[8] = { 0xa6, 0xa6, 0xa6, 0xa6, 0xa6, 0xa6, 0xa6, 0xa6 };

void kdf(uint8_t out[KDF_SIZE], const uint8_t key[KEY_SIZE], const char *label,
	 struct bytes context)
{
	static const uint8_t bits[] = { 0x02, 0x00 };
	struct cmac_aes256_ctx cmac;

	cmac_aes256_set_key(&cmac, key);
	for (uint8_t i = 1; i <= KDF_SIZE / CMAC128_DIGEST_SIZE; i++) {
		cmac_aes256_update(&cmac, sizeof(i), &i);
		cmac_aes256_update(&cmac, strlen(label) + 1, (const uint8_t *)label);
		if (context.len)
			cmac_aes256_update(&cmac, context.len, context.data);
		cmac_aes256_update(&cmac, sizeof(bits), bits);
		cmac_aes256_digest(&cmac, CMAC128_DIGEST_SIZE, out);
		out += CMAC128_DIGEST_SIZE;
	}
	sodium_memzero(&cmac, sizeof(cmac));
}

/* Nettle's nonce is the last string of associated data, so the label goes there. */
void siv_encrypt(uint8_t *out, const uint8_t key[KDF_SIZE], struct bytes context,
		 const char *label, struct bytes text)
{
	struct siv_cmac_aes256_ctx siv;

	siv_cmac_aes256_set_key(&siv, key);
	siv_cmac_aes256_encrypt_message(&siv, strlen(label), (const uint8_t *)label, context.len,
					context.data, SIV_IV_SIZE + text.len, out, text.data);
	sodium_memzero(&siv, sizeof(siv));
}

bool siv_decrypt(uint8_t *out, const uint8_t key[KDF_SIZE], struct bytes context,
		 const char *label, struct bytes sealed)
{
	struct siv_cmac_aes256_ctx siv;
	size_t len = sealed.len - SIV_IV_SIZE;
	bool good;

	if (sealed.len < SIV_IV_SIZE)
		return false;
	siv_cmac_aes256_set_key(&siv, key);
	good = siv_cmac_aes256_decrypt_message(&siv, strlen(label), (const uint8_t *)label,
					       context.len, context.data, len, out, sealed.data);
	sodium_memzero(&siv, sizeof(siv));
	if (!good)
		sodium_memzero(out, len);
	return good;
}

void key_wrap(uint8_t wrapped[WRAPPED_KEY_SIZE], const uint8_t set_key[KEY_SIZE],
	      const uint8_t key[KEY_SIZE])
{
	struct aes256_ctx aes;

	aes256_set_encrypt_key(&aes, set_key);
	aes256_keywrap(&aes, wrap_iv, WRAPPED_KEY_SIZE, wrapped, key);
	sodium_memzero(&aes, sizeof(aes));
}

void keys_unwrap(struct unwrapped *keys, const uint8_t set_key[KEY_SIZE], struct bytes wrapped)
{
	struct aes256_ctx aes;

	aes256_set_decrypt_key(&aes, set_key);
	for (; wrapped.len; keys++) {
		keys->good = aes256_keyunwrap(&aes, wrap_iv, KEY_SIZE, keys->key,
					      bytes_take(&wrapped, WRAPPED_KEY_SIZE).data);
		if (!keys->good)
			sodium_memzero(keys->key, KEY_SIZE);
	}
	sodium_memzero(&aes, sizeof(aes));
}
