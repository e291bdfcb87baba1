// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>
#include <tomcrypt.h>

#include "cipher.h"

#define TAG_SIZE 16

/* libtomcrypt's simple modes differ only in their names, and CTR in one more argument. */
#define DEFINE_MODE(name, state_type, pads, ...) \
static bool decrypt_##name(const struct cipher *cipher, const uint8_t *key, const uint8_t *iv, \
			   uint8_t *data, size_t len) \
{ \
	state_type state; \
	bool done = !name##_start(register_cipher(cipher->block), iv, key, (int)cipher->key_len, \
				  0, ##__VA_ARGS__, &state) && \
		    !name##_decrypt(data, data, len, &state); \
\
	explicit_bzero(&state, sizeof(state)); \
	return done; \
} \
static const struct cipher_mode name = { decrypt_##name, pads, 0 }

DEFINE_MODE(cbc, symmetric_CBC, true);
DEFINE_MODE(cfb, symmetric_CFB, false);
DEFINE_MODE(ofb, symmetric_OFB, false);
DEFINE_MODE(ctr, symmetric_CTR, false, CTR_COUNTER_BIG_ENDIAN);

static bool decrypt_rc4(const struct cipher *cipher, const uint8_t *key, const uint8_t *iv,
			uint8_t *data, size_t len)
{
	rc4_state state;
	bool done = !rc4_stream_setup(&state, key, cipher->key_len) &&
		    !rc4_stream_crypt(&state, data, len, data);

	(void)iv;
	explicit_bzero(&state, sizeof(state));
	return done;
}

static bool decrypt_gcm(const struct cipher *cipher, const uint8_t *key, const uint8_t *iv,
			uint8_t *data, size_t len)
{
	unsigned long tag_len = TAG_SIZE;
	uint8_t tag[TAG_SIZE];
	gcm_state state;
	bool done = !gcm_init(&state, register_cipher(cipher->block), key, (int)cipher->key_len) &&
		    !gcm_add_iv(&state, iv, cipher->iv_len) && !gcm_add_aad(&state, NULL, 0) &&
		    !gcm_process(&state, data, len, data, GCM_DECRYPT) &&
		    !gcm_done(&state, tag, &tag_len);

	explicit_bzero(&state, sizeof(state));
	return done && !sodium_memcmp(tag, data + len, TAG_SIZE);
}

/* OpenSSH's own construction, for packet number zero. Half of the key is for packet lengths. */
static bool decrypt_chacha(const struct cipher *cipher, const uint8_t *key, const uint8_t *iv,
			   uint8_t *data, size_t len)
{
	static const uint8_t nonce[crypto_stream_chacha20_NONCEBYTES];
	uint8_t mac_key[crypto_onetimeauth_poly1305_KEYBYTES];
	bool done = !crypto_stream_chacha20(mac_key, sizeof(mac_key), nonce, key) &&
		    !crypto_onetimeauth_poly1305_verify(data + len, data, len, mac_key) &&
		    !crypto_stream_chacha20_xor_ic(data, data, len, nonce, 1, key);

	(void)cipher, (void)iv;
	explicit_bzero(mac_key, sizeof(mac_key));
	return done;
}

static const struct cipher_mode rc4 = { decrypt_rc4, false, 0 };
static const struct cipher_mode gcm = { decrypt_gcm, false, TAG_SIZE };
static const struct cipher_mode chacha = { decrypt_chacha, false, TAG_SIZE };

#define NIST_AES "2.16.840.1.101.3.4.1."
#define AES(bits, cbc_arc, ofb_arc, cfb_arc) \
	{ "AES-" #bits "-CBC", "aes" #bits "-cbc", NIST_AES #cbc_arc, &aes_desc, &cbc, \
	  bits / 8, 16 }, \
	{ "AES-" #bits "-OFB", "", NIST_AES #ofb_arc, &aes_desc, &ofb, bits / 8, 16 }, \
	{ "AES-" #bits "-CFB", "", NIST_AES #cfb_arc, &aes_desc, &cfb, bits / 8, 16 }, \
	{ "AES-" #bits "-CTR", "aes" #bits "-ctr", "", &aes_desc, &ctr, bits / 8, 16 }

static const struct cipher ciphers[] = {
	AES(128, 2, 3, 4),
	AES(192, 22, 23, 24),
	AES(256, 42, 43, 44),
	{ "", "aes128-gcm@openssh.com", "", &aes_desc, &gcm, 16, 12 },
	{ "", "aes256-gcm@openssh.com", "", &aes_desc, &gcm, 32, 12 },
	{ "", "chacha20-poly1305@openssh.com", "", NULL, &chacha, 64, 0 },
	{ "CAMELLIA-128-CBC", "", "1.2.392.200011.61.1.1.1.2", &camellia_desc, &cbc, 16, 16 },
	{ "CAMELLIA-192-CBC", "", "1.2.392.200011.61.1.1.1.3", &camellia_desc, &cbc, 24, 16 },
	{ "CAMELLIA-256-CBC", "", "1.2.392.200011.61.1.1.1.4", &camellia_desc, &cbc, 32, 16 },
	{ "DES-EDE3-CBC", "3des-cbc", "1.2.840.113549.3.7", &des3_desc, &cbc, 24, 8 },
	{ "DES-EDE3-CFB", "", "", &des3_desc, &cfb, 24, 8 },
	{ "DES-EDE-CBC", "", "", &des3_desc, &cbc, 16, 8 },
	{ "DES-CBC", "", "1.3.14.3.2.7", &des_desc, &cbc, 8, 8 },
	{ "SEED-CBC", "", "1.2.410.200004.1.4", &kseed_desc, &cbc, 16, 16 },
	{ "BF-CBC", "", "1.3.6.1.4.1.3029.1.2", &blowfish_desc, &cbc, 16, 8 },
	{ "CAST5-CBC", "", "1.2.840.113533.7.66.10", &cast5_desc, &cbc, 16, 8 },
	{ "RC2-CBC", "", "1.2.840.113549.3.2", &rc2_desc, &cbc, 16, 8 },
	{ "RC2-64-CBC", "", "", &rc2_desc, &cbc, 8, 8 },
	{ "RC2-40-CBC", "", "", &rc2_desc, &cbc, 5, 8 },
	{ "RC4", "", "", NULL, &rc4, 16, 0 },
	{ "RC4-40", "", "", NULL, &rc4, 5, 0 },
};

const struct cipher *cipher_find(struct bytes name)
{
	for_each_row(cipher, ciphers)
		if (name.len && (bytes_equal(name, bytes_of_string(cipher->name)) ||
				 bytes_equal(name, bytes_of_string(cipher->ssh_name)) ||
				 bytes_equal(name, bytes_of_string(cipher->oid))))
			return cipher;
	return NULL;
}
