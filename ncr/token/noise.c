// SPDX-License-Identifier: GPL-2.0-only
/*
 * The initiator of Noise_XX_25519_ChaChaPoly_SHA256. It uses the kernel's library
 * functions and not its crypto API, so that it allocates nothing.
 */

#include <crypto/chacha20poly1305.h>
#include <crypto/curve25519.h>
#include <crypto/hmac.h>
#include <crypto/sha2.h>

#include "base/compat.h"
#include "channel.h"
#include "key/key.h"
#include "noise.h"

static_assert(sizeof(NCR_WIRE_NOISE_NAME) - 1 == SHA256_DIGEST_SIZE);
static_assert(sizeof(struct ncr_wire_hello) >= sizeof(struct ncr_wire_welcome));

static void hash_pair(const void *a, size_t a_len, const void *b, size_t b_len, u8 *digest)
{
	struct sha256_ctx state;

	sha256_init(&state);
	sha256_update(&state, a, a_len);
	sha256_update(&state, b, b_len);
	sha256_final(&state, digest);
}

static void hash_padded(const u8 *key, u8 pad, const u8 *data, size_t len, u8 *digest)
{
	u8 block[SHA256_BLOCK_SIZE];
	int i;

	for (i = 0; i < sizeof(block); i++)
		block[i] = pad ^ (i < SHA256_DIGEST_SIZE ? key[i] : 0);
	hash_pair(block, sizeof(block), data, len, digest);
}

static void noise_hmac(const u8 *key, const u8 *data, size_t len, u8 *mac)
{
	u8 inner[SHA256_DIGEST_SIZE];

	hash_padded(key, HMAC_IPAD_VALUE, data, len, inner);
	hash_padded(key, HMAC_OPAD_VALUE, inner, sizeof(inner), mac);
}

/* @first may be @chaining_key. */
static void noise_hkdf(const u8 *chaining_key, const u8 *input, size_t len, u8 *first, u8 *second)
{
	u8 secret[SHA256_DIGEST_SIZE], block[SHA256_DIGEST_SIZE + 1] = { 1 };

	noise_hmac(chaining_key, input, len, secret);
	noise_hmac(secret, block, 1, block);
	memcpy(first, block, SHA256_DIGEST_SIZE);
	block[SHA256_DIGEST_SIZE] = 2;
	noise_hmac(secret, block, sizeof(block), second);
}

static void mix_hash(struct ncr_noise *noise, const void *data, size_t len)
{
	hash_pair(noise->hash, sizeof(noise->hash), data, len, noise->hash);
}

static bool mix_agreement(struct ncr_noise *noise, const u8 *secret, const u8 *public)
{
	u8 shared[CURVE25519_KEY_SIZE];

	if (!curve25519(shared, secret, public))
		return false;
	noise_hkdf(noise->chaining_key, shared, sizeof(shared), noise->chaining_key, noise->key);
	noise->nonce = 0;
	return true;
}

static void encrypt_and_hash(struct ncr_noise *noise, u8 *sealed, const void *plain, size_t len)
{
	chacha20poly1305_encrypt(sealed, plain, len, noise->hash, sizeof(noise->hash),
				 noise->nonce++, noise->key);
	mix_hash(noise, sealed, len + NCR_WIRE_TAG_SIZE);
}

static bool decrypt_and_hash(struct ncr_noise *noise, void *plain, const u8 *sealed, size_t len)
{
	if (!chacha20poly1305_decrypt(plain, sealed, len + NCR_WIRE_TAG_SIZE, noise->hash,
				      sizeof(noise->hash), noise->nonce++, noise->key))
		return false;
	mix_hash(noise, sealed, len + NCR_WIRE_TAG_SIZE);
	return true;
}

bool ncr_noise_write_hello(struct ncr_noise *noise, struct ncr_wire_hello *hello)
{
	memcpy(noise->hash, NCR_WIRE_NOISE_NAME, sizeof(noise->hash));
	memcpy(noise->chaining_key, noise->hash, sizeof(noise->hash));
	mix_hash(noise, NCR_WIRE_PROLOGUE, strlen(NCR_WIRE_PROLOGUE));

	curve25519_generate_secret(noise->ephemeral);
	if (!curve25519_generate_public(hello->ephemeral, noise->ephemeral))
		return false;
	mix_hash(noise, hello->ephemeral, sizeof(hello->ephemeral));
	memset(hello->padding, 0, sizeof(hello->padding));
	mix_hash(noise, hello->padding, sizeof(hello->padding));
	return true;
}

bool ncr_noise_read_welcome(struct ncr_noise *noise, const struct ncr_wire_welcome *welcome,
			    struct ncr_cert *cert)
{
	memcpy(noise->remote_ephemeral, welcome->ephemeral, NCR_WIRE_KEY_SIZE);
	mix_hash(noise, noise->remote_ephemeral, NCR_WIRE_KEY_SIZE);
	return mix_agreement(noise, noise->ephemeral, noise->remote_ephemeral) &&
	       decrypt_and_hash(noise, noise->remote_static, welcome->sealed_key,
				NCR_WIRE_KEY_SIZE) &&
	       mix_agreement(noise, noise->ephemeral, noise->remote_static) &&
	       decrypt_and_hash(noise, cert, welcome->sealed_cert, sizeof(*cert));
}

bool ncr_noise_write_finish(struct ncr_noise *noise, const struct ncr_key *host_key,
			    const struct ncr_cert *cert, struct ncr_wire_finish *finish)
{
	encrypt_and_hash(noise, finish->sealed_key, ncr_key_part(host_key, NCR_ATTR_PUBLIC),
			 NCR_WIRE_KEY_SIZE);
	if (!mix_agreement(noise, ncr_key_part(host_key, NCR_ATTR_SECRET), noise->remote_ephemeral))
		return false;
	encrypt_and_hash(noise, finish->sealed_cert, cert, sizeof(*cert));
	return true;
}

void ncr_noise_split(const struct ncr_noise *noise, struct ncr_channel *channel)
{
	noise_hkdf(noise->chaining_key, noise->hash, 0, channel->send_key, channel->receive_key);
	memcpy(channel->hash, noise->hash, sizeof(channel->hash));
}
