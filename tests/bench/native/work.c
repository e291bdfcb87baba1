// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <openssl/bn.h>

#include "work.h"

#define DIGEST_SIZE 32
#define DH_EXPONENT_SIZE 32
#define RSA_KEYS 16

static const u8 digest[DIGEST_SIZE] = "thirty-two bytes that are signed";

static void must(int err)
{
	if (err)
		errx(1, "the back end failed with error %d", err);
}

/* Random bytes are drawn either way, so that both kinds of input leave the caches alike. */
static void fill(u8 *secret, size_t size, bool fixed)
{
	get_random_bytes(secret, size);
	secret[0] = 0; /* Below any modulus or order of this width. */
	if (fixed) {
		memset(secret, 0, size);
		secret[size - 1] = 3;
	}
}

/*
 * Every input gets a key object of its own. If they shared a few, the places of those in memory
 * would be timed along with the keys. So each sample includes the making of a blinding pair.
 */
static void load_rsa_key(const struct work *work, struct input *input, bool fixed)
{
	static u8 keys[RSA_KEYS][7][MAX_NUMBER];
	u8 part[7][MAX_NUMBER], choice;
	struct ncr_rsa_numbers key = {
		work->size, 65537, part[0], part[1], part[2], part[3], part[4], part[5], part[6]
	};

	for (int i = 0; i < RSA_KEYS && !keys[i][0][0]; i++) {
		must(ncr_rsa_generate(&key));
		memcpy(keys[i], part, sizeof(part));
	}
	get_random_bytes(&choice, 1);
	memcpy(part, keys[fixed ? 0 : 1 + choice % (RSA_KEYS - 1)], sizeof(part));
	ncr_rsa_free(input->rsa);
	input->rsa = ncr_rsa_new(&key);
	must(PTR_ERR_OR_ZERO(input->rsa));
}

static void prepare_rsa_key(const struct work *work, struct input *input, bool fixed)
{
	load_rsa_key(work, input, fixed);
	fill(input->secret, work->size, false);
}

/* The secret is what a ciphertext decrypts to. A short one is what the Marvin attack looks for. */
static void prepare_rsa_plaintext(const struct work *work, struct input *input, bool fixed)
{
	load_rsa_key(work, input, true);
	fill(input->secret, work->size, fixed);
	must(ncr_rsa_public(input->rsa, input->secret, input->secret));
}

static int run_rsa(const struct work *work __attribute__((unused)), const struct input *input)
{
	u8 out[MAX_NUMBER];

	return ncr_rsa_private(input->rsa, input->secret, out);
}

static size_t nonce_size(const struct work *work)
{
	return ALIGN(work->size, sizeof(ulong));
}

/* A nonce is drawn as little-endian words. Its leading zeros are what lattice attacks need. */
static void prepare_ecdsa(const struct work *work, struct input *input, bool fixed)
{
	fill(input->secret, work->size, fixed);
	get_random_bytes(input->nonce, nonce_size(work));
	input->nonce[nonce_size(work) - 1] &= 0x7f;
	if (fixed) {
		memset(input->nonce, 0, nonce_size(work));
		input->nonce[0] = 2;
	}
}

static int run_ecdsa(const struct work *work, const struct input *input)
{
	u8 sig[MAX_NUMBER];

	native_force_random(input->nonce, nonce_size(work));
	return ncr_ecdsa_sign(work->size, input->secret, digest, sizeof(digest), sig);
}

/* The control: it first counts the key's leading zero bytes, as many a number library does. */
static int run_leaky_ecdsa(const struct work *work, const struct input *input)
{
	volatile size_t zeros = 0;

	while (!input->secret[zeros])
		zeros++;
	return run_ecdsa(work, input);
}

static void prepare_ecdh(const struct work *work, struct input *input, bool fixed)
{
	must(ncr_ec_generate(work->size, input->secret, input->public));
	fill(input->secret, work->size, fixed);
}

static int run_ecdh(const struct work *work, const struct input *input)
{
	u8 shared[MAX_NUMBER];

	return ncr_ecdh(work->size, input->secret, input->public, shared);
}

static void prepare_ed25519(const struct work *work, struct input *input, bool fixed)
{
	fill(input->secret, work->size, fixed);
	must(ncr_ed25519_public(input->secret, input->public));
}

static int run_ed25519(const struct work *work __attribute__((unused)), const struct input *input)
{
	u8 sig[NCR_ED25519_SIG_SIZE];

	return ncr_ed25519_sign(input->secret, input->public, digest, sizeof(digest), sig);
}

static u8 dh_prime[256];

static void prepare_dh(const struct work *work, struct input *input, bool fixed)
{
	if (!dh_prime[0]) {
		BIGNUM *prime = BN_get_rfc3526_prime_2048(NULL);

		must(!prime || BN_bn2binpad(prime, dh_prime, sizeof(dh_prime)) < 0);
		BN_free(prime);
	}
	fill(input->public, work->size, false);
	fill(input->secret, DH_EXPONENT_SIZE, fixed);
}

static int run_dh(const struct work *work, const struct input *input)
{
	u8 shared[MAX_NUMBER];

	return ncr_dh_power(work->size, dh_prime, input->public, input->secret, DH_EXPONENT_SIZE,
			    shared);
}

static const struct work works[] = {
	{ "RSA-2048", 256, prepare_rsa_key, run_rsa },
	{ "RSA-2048 plaintext", 256, prepare_rsa_plaintext, run_rsa },
	{ "RSA-3072", 384, prepare_rsa_key, run_rsa },
	{ "ECDSA P-256", 32, prepare_ecdsa, run_ecdsa },
	{ "ECDSA P-384", 48, prepare_ecdsa, run_ecdsa },
	{ "ECDSA P-521", 66, prepare_ecdsa, run_ecdsa },
	{ "ECDH P-256", 32, prepare_ecdh, run_ecdh },
	{ "Ed25519", 32, prepare_ed25519, run_ed25519 },
	{ "DH-2048", 256, prepare_dh, run_dh },
	{ "leaky control", 32, prepare_ecdsa, run_leaky_ecdsa },
	{}
};

const struct work *work_find(const char *name)
{
	must(ncr_backend_init());
	for (const struct work *work = works; work->name; work++) {
		if (!strcmp(work->name, name))
			return work;
	}
	errx(2, "no operation is called %s", name);
}
