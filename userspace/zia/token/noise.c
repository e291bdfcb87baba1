// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>

#include "common/digest.h"
#include "noise.h"

#define NONCE_SIZE	crypto_aead_chacha20poly1305_ietf_NPUBBYTES
#define FIELD(field)	bytes_of(field, sizeof(field))

_Static_assert(sizeof(NCR_WIRE_NOISE_NAME) - 1 == NCR_WIRE_HASH_SIZE, "the name is not hashed");

static void expand_nonce(uint8_t expanded[NONCE_SIZE], uint64_t nonce)
{
	struct writer out = WRITER(expanded, NONCE_SIZE);

	put_u32(&out, 0);
	put_u64(&out, nonce);
}

void noise_seal(uint8_t *out, const uint8_t key[KEY_SIZE], uint64_t nonce, struct bytes associated,
		struct bytes plain)
{
	uint8_t expanded[NONCE_SIZE];

	expand_nonce(expanded, nonce);
	crypto_aead_chacha20poly1305_ietf_encrypt(out, NULL, plain.data, plain.len, associated.data,
						  associated.len, NULL, expanded, key);
}

bool noise_open(uint8_t *out, const uint8_t key[KEY_SIZE], uint64_t nonce, struct bytes associated,
		struct bytes sealed)
{
	uint8_t expanded[NONCE_SIZE];

	expand_nonce(expanded, nonce);
	return !crypto_aead_chacha20poly1305_ietf_decrypt(out, NULL, NULL, sealed.data, sealed.len,
							  associated.data, associated.len, expanded,
							  key);
}

static void mix_hash(struct noise *noise, struct bytes data)
{
	DIGEST(noise->hash, bytes_of(noise->hash, sizeof(noise->hash)), data);
}

/* Noise's HKDF with two outputs. @first may be @chaining_key. */
static void noise_hkdf(const uint8_t *chaining_key, struct bytes input, uint8_t *first,
		       uint8_t *second)
{
	uint8_t key[KEY_SIZE], block[KEY_SIZE + 1];

	HMAC(key, chaining_key, input);
	block[KEY_SIZE] = 1;
	HMAC(block, key, bytes_of(&block[KEY_SIZE], 1));
	block[KEY_SIZE] = 2;
	HMAC(second, key, bytes_of(block, sizeof(block)));
	memcpy(first, block, KEY_SIZE);
	sodium_memzero(key, sizeof(key));
	sodium_memzero(block, sizeof(block));
}

static bool mix_agreement(struct noise *noise, const uint8_t *secret, const uint8_t *peer)
{
	uint8_t shared[KEY_SIZE];

	if (crypto_scalarmult(shared, secret, peer))
		return false;
	noise_hkdf(noise->chaining_key, FIELD(shared), noise->chaining_key, noise->key);
	noise->nonce = 0;
	sodium_memzero(shared, sizeof(shared));
	return true;
}

static void encrypt_and_hash(struct noise *noise, uint8_t *out, struct bytes plain)
{
	noise_seal(out, noise->key, noise->nonce++, FIELD(noise->hash), plain);
	mix_hash(noise, bytes_of(out, plain.len + NCR_WIRE_TAG_SIZE));
}

static bool decrypt_and_hash(struct noise *noise, void *out, struct bytes sealed)
{
	if (!noise_open(out, noise->key, noise->nonce++, FIELD(noise->hash), sealed))
		return false;
	mix_hash(noise, sealed);
	return true;
}

bool noise_welcome(struct noise *noise, const struct identity *identity,
		   const struct ncr_wire_hello *hello, struct ncr_wire_welcome *welcome)
{
	const struct ncr_cert *cert = &identity->update.cert;

	memcpy(noise->hash, NCR_WIRE_NOISE_NAME, sizeof(noise->hash));
	memcpy(noise->chaining_key, noise->hash, sizeof(noise->hash));
	mix_hash(noise, bytes_of_string(NCR_WIRE_PROLOGUE));
	mix_hash(noise, FIELD(hello->ephemeral));
	mix_hash(noise, FIELD(hello->padding));

	crypto_box_keypair(welcome->ephemeral, noise->ephemeral);
	mix_hash(noise, FIELD(welcome->ephemeral));
	if (!mix_agreement(noise, noise->ephemeral, hello->ephemeral))
		return false;
	encrypt_and_hash(noise, welcome->sealed_key, FIELD(identity->key));
	if (!mix_agreement(noise, identity->secret, hello->ephemeral))
		return false;
	encrypt_and_hash(noise, welcome->sealed_cert, bytes_of(cert, sizeof(*cert)));
	return true;
}

bool noise_expects(const struct noise *noise, const struct ncr_wire_finish *finish)
{
	uint8_t key[PUBLIC_KEY_SIZE];

	return noise_open(key, noise->key, noise->nonce, FIELD(noise->hash),
			  FIELD(finish->sealed_key));
}

bool noise_finish(const struct noise *noise, const struct ncr_wire_finish *finish,
		  struct noise_result *result)
{
	struct noise copy = *noise;
	bool good = decrypt_and_hash(&copy, result->host_key, FIELD(finish->sealed_key)) &&
		    mix_agreement(&copy, copy.ephemeral, result->host_key) &&
		    decrypt_and_hash(&copy, &result->cert, FIELD(finish->sealed_cert));

	if (good) {
		noise_hkdf(copy.chaining_key, bytes_of("", 0), result->receive_key,
			   result->send_key);
		memcpy(result->hash, copy.hash, sizeof(copy.hash));
	}
	sodium_memzero(&copy, sizeof(copy));
	return good;
}
