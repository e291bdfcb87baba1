// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows "Credential Protection", in part 1 of the TPM 2.0 library specification. */
#include "common/digest.h"
#include "credential.h"

#include <nettle/aes.h>
#include <nettle/cfb.h>
#include <nettle/ecc-curve.h>
#include <nettle/ecdsa.h>
#include <sodium.h>

#include "common/digest.h"

static const uint8_t first_block[] = { 0, 0, 0, 1 };

static void random_bytes(void *context, size_t len, uint8_t *out)
{
	(void)context;
	randombytes_buf(out, len);
}

/* ECDH with a new key, then KDFe. */
static void credential_agree(uint8_t seed[DIGEST_SIZE], struct point *ephemeral,
			     const struct ecc_point *theirs, const struct point *their_bytes)
{
	const struct ecc_curve *curve = nettle_get_secp_256r1();
	struct ecc_scalar private;
	struct ecc_point point;
	struct point shared;

	ecc_scalar_init(&private, curve);
	ecc_point_init(&point, curve);
	ecdsa_generate_keypair(&point, &private, NULL, random_bytes);
	point_store(ephemeral, &point);
	ecc_point_mul(&point, &private, theirs);
	point_store(&shared, &point);
	DIGEST(seed, bytes_of(first_block, sizeof(first_block)),
	       bytes_of(shared.x, COORDINATE_SIZE), LITERAL("IDENTITY\0"),
	       bytes_of(ephemeral->x, COORDINATE_SIZE), bytes_of(their_bytes->x, COORDINATE_SIZE));

	sodium_memzero(&shared, sizeof(shared));
	sodium_memzero(private.p, ecc_size(curve) * sizeof(*private.p));
	sodium_memzero(point.p, ecc_size_a(curve) * sizeof(*point.p));
	ecc_scalar_clear(&private);
	ecc_point_clear(&point);
}

/* KDFa, for one block at most. */
static void credential_derive(uint8_t *out, size_t len, const uint8_t seed[DIGEST_SIZE],
			      const char *label, struct bytes context)
{
	const uint8_t bits[] = { 0, 0, len * 8 >> 8, len * 8 & 0xff };
	const struct bytes pieces[] = {
		bytes_of(first_block, sizeof(first_block)), bytes_of(label, strlen(label) + 1),
		context, bytes_of(bits, sizeof(bits)),
	};

	hmac_pieces(out, len, seed, pieces, ARRAY_SIZE(pieces));
}

static void credential_protect(struct credential *credential,
			       const uint8_t secret[CREDENTIAL_SECRET_SIZE],
			       const uint8_t seed[DIGEST_SIZE], struct bytes name)
{
	const struct bytes covered[] = {
		bytes_of(credential->encrypted, sizeof(credential->encrypted)), name,
	};
	struct {
		uint8_t key[DIGEST_SIZE], iv[AES_BLOCK_SIZE], plain[sizeof(credential->encrypted)];
		struct aes128_ctx aes;
	} work = { .plain = { 0, CREDENTIAL_SECRET_SIZE } };

	memcpy(work.plain + 2, secret, CREDENTIAL_SECRET_SIZE);
	credential_derive(work.key, AES128_KEY_SIZE, seed, "STORAGE", name);
	aes128_set_encrypt_key(&work.aes, work.key);
	cfb_encrypt(&work.aes, (nettle_cipher_func *)aes128_encrypt, AES_BLOCK_SIZE, work.iv,
		    sizeof(work.plain), credential->encrypted, work.plain);
	credential_derive(work.key, DIGEST_SIZE, seed, "INTEGRITY", LITERAL(""));
	hmac_pieces(credential->mac, DIGEST_SIZE, work.key, covered, ARRAY_SIZE(covered));
	sodium_memzero(&work, sizeof(work));
}

bool credential_make(struct credential *credential, uint8_t secret[CREDENTIAL_SECRET_SIZE],
		     const struct tpm_keys *keys)
{
	uint8_t name[TPM_NAME_SIZE], seed[DIGEST_SIZE];
	struct ecc_point endorsement, attestation;
	bool valid = attestation_key_name(name, &keys->attestation);

	valid &= point_load(&endorsement, &keys->endorsement);
	valid &= point_load(&attestation, &keys->attestation);
	if (valid) {
		randombytes_buf(secret, CREDENTIAL_SECRET_SIZE);
		credential_agree(seed, &credential->ephemeral, &endorsement, &keys->endorsement);
		credential_protect(credential, secret, seed, bytes_of(name, sizeof(name)));
		sodium_memzero(seed, sizeof(seed));
	}
	ecc_point_clear(&endorsement);
	ecc_point_clear(&attestation);
	return valid;
}
