// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <openssl/bn.h>
#include <time.h>

#include "work.h"

#define DH_EXPONENT_SIZE 32
#define RSA_KEYS 16
#define RSA_SIZE (NCR_RSA_MAX_BITS / 8)
#define SIGNED work_digest, sizeof(work_digest)
#define UNUSED __attribute__((unused))

const u8 work_digest[32] = "thirty-two bytes that are signed";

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

static struct ncr_rsa_numbers rsa_numbers(const struct work *work, u8 part[7][RSA_SIZE])
{
	return (struct ncr_rsa_numbers){ work->size, work->size / 2, 65537, part[0], part[1],
					 part[2], part[3], part[4], part[5], part[6] };
}

static int run_rsa_generation(const struct work *work, const struct input *input UNUSED)
{
	u8 part[7][RSA_SIZE];
	struct ncr_rsa_numbers key = rsa_numbers(work, part);

	return ncr_rsa_generate(&key, 8 * work->size);
}

/*
 * Every input gets a key object of its own. If they shared a few, the places of those in memory
 * would be timed along with the keys. So each sample includes the making of a blinding pair.
 */
static void load_rsa_key(const struct work *work, struct input *input, bool fixed)
{
	static u8 keys[RSA_KEYS][7][RSA_SIZE];
	struct ncr_rsa_numbers key;
	u8 choice;

	get_random_bytes(&choice, 1);
	key = rsa_numbers(work, keys[fixed ? 0 : 1 + choice % (RSA_KEYS - 1)]);
	if (!key.n[0])
		must(ncr_rsa_generate(&key, 8 * work->size));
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

static int run_rsa(const struct work *work UNUSED, const struct input *input)
{
	u8 out[MAX_NUMBER];

	return ncr_rsa_private(input->rsa, input->secret, out);
}

static int run_rsa_public(const struct work *work UNUSED, const struct input *input)
{
	u8 out[MAX_NUMBER];

	return ncr_rsa_public(input->rsa, input->secret, out);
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
	return ncr_ecdsa_sign(work->size, input->secret, SIGNED, sig);
}

/* The control: it first counts the key's leading zero bytes, as many a number library does. */
static int run_leaky_ecdsa(const struct work *work, const struct input *input)
{
	volatile size_t zeros = 0;

	while (!input->secret[zeros])
		zeros++;
	return run_ecdsa(work, input);
}

static void prepare_ecdsa_signature(const struct work *work, struct input *input, bool fixed UNUSED)
{
	must(ncr_ec_generate(work->size, input->secret, input->public) ?:
	     ncr_ecdsa_sign(work->size, input->secret, SIGNED, input->output));
}

static int run_ecdsa_verification(const struct work *work, const struct input *input)
{
	return ncr_ecdsa_verify(work->size, input->public, SIGNED, input->output);
}

static int run_ec_generation(const struct work *work, const struct input *input UNUSED)
{
	u8 scalar[MAX_NUMBER], point[MAX_NUMBER];

	return ncr_ec_generate(work->size, scalar, point);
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
	must(ncr_ed25519_public(input->secret, input->public) ?:
	     ncr_ed25519_sign(input->secret, input->public, SIGNED, input->output));
}

static int run_ed25519(const struct work *work UNUSED, const struct input *input)
{
	u8 sig[NCR_ED25519_SIG_SIZE];

	return ncr_ed25519_sign(input->secret, input->public, SIGNED, sig);
}

static int run_ed25519_verification(const struct work *work UNUSED, const struct input *input)
{
	return ncr_ed25519_verify(input->public, SIGNED, input->output);
}

static int run_ed25519_generation(const struct work *work UNUSED, const struct input *input UNUSED)
{
	u8 seed[NCR_ED25519_KEY_SIZE], public[NCR_ED25519_KEY_SIZE];

	get_random_bytes(seed, sizeof(seed));
	return ncr_ed25519_public(seed, public);
}

static int run_lattice_generation(const struct work *work, const struct input *input UNUSED)
{
	u8 seed[64], public[MAX_NUMBER], expanded[MAX_NUMBER];

	get_random_bytes(seed, work->lattice->seed_size);
	return work->lattice->expand(work->lattice, seed, public, expanded);
}

static const u8 *find_mu(const struct work *work, const struct input *input, u8 *mu)
{
	struct ncr_sponge sponge;

	ncr_mldsa_mu_begin(&sponge, work->lattice, input->public, NULL, 0);
	ncr_sponge_absorb(&sponge, SIGNED);
	ncr_mldsa_mu_end(&sponge, mu);
	return mu;
}

static void prepare_mldsa(const struct work *work, struct input *input, bool fixed UNUSED)
{
	const struct ncr_lattice *set = work->lattice;
	u8 mu[NCR_MLDSA_MU_SIZE];

	get_random_bytes(input->nonce, set->seed_size);
	must(set->expand(set, input->nonce, input->public, input->secret) ?:
	     ncr_mldsa_sign(set, input->secret, find_mu(work, input, mu), input->output));
}

static int run_mldsa(const struct work *work, const struct input *input)
{
	u8 mu[NCR_MLDSA_MU_SIZE], sig[MAX_NUMBER];

	return ncr_mldsa_sign(work->lattice, input->secret, find_mu(work, input, mu), sig);
}

static int run_mldsa_verification(const struct work *work, const struct input *input)
{
	u8 mu[NCR_MLDSA_MU_SIZE];

	return ncr_mldsa_verify(work->lattice, input->public, find_mu(work, input, mu),
				input->output);
}

/* The secret is whether a ciphertext is genuine. The key is one, as its public half shows in time. */
static void prepare_mlkem(const struct work *work, struct input *input, bool fixed)
{
	static const u8 seed[64] = "any seed";
	const struct ncr_lattice *set = work->lattice;

	must(set->expand(set, seed, input->public, input->secret) ?:
	     ncr_mlkem_encapsulate(set, input->public, input->output, input->nonce));
	input->output[0] ^= fixed;
}

static int run_mlkem(const struct work *work, const struct input *input)
{
	u8 shared[NCR_MLKEM_SHARED_SIZE];

	return ncr_mlkem_decapsulate(work->lattice, input->secret, input->output, shared);
}

static void prepare_nothing(const struct work *work UNUSED, struct input *input UNUSED,
			    bool fixed UNUSED)
{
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

#define SIZED(name, size, prepare, run) { name, size, prepare_##prepare, run_##run, NULL }
#define LATTICE(name, set, prepare, run) { name, 0, prepare_##prepare, run_##run, &ncr_##set }

static const struct work works[] = {
	SIZED("RSA-2048 signature", 256, rsa_key, rsa),
	SIZED("RSA-3072 signature", 384, rsa_key, rsa),
	SIZED("RSA-4096 signature", 512, rsa_key, rsa),
	SIZED("RSA-8192 signature", 1024, rsa_key, rsa),
	SIZED("RSA-2048 plaintext", 256, rsa_plaintext, rsa),
	SIZED("RSA-2048 verification", 256, rsa_key, rsa_public),
	SIZED("RSA-2048 generation", 256, nothing, rsa_generation),
	SIZED("P-256 signature", 32, ecdsa, ecdsa),
	SIZED("P-384 signature", 48, ecdsa, ecdsa),
	SIZED("P-521 signature", 66, ecdsa, ecdsa),
	SIZED("P-256 verification", 32, ecdsa_signature, ecdsa_verification),
	SIZED("P-384 verification", 48, ecdsa_signature, ecdsa_verification),
	SIZED("P-521 verification", 66, ecdsa_signature, ecdsa_verification),
	SIZED("P-256 agreement", 32, ecdh, ecdh),
	SIZED("P-384 agreement", 48, ecdh, ecdh),
	SIZED("P-256 generation", 32, nothing, ec_generation),
	SIZED("Ed25519 signature", 32, ed25519, ed25519),
	SIZED("Ed25519 verification", 32, ed25519, ed25519_verification),
	SIZED("Ed25519 generation", 32, nothing, ed25519_generation),
	SIZED("DH-2048 agreement", 256, dh, dh),
	LATTICE("ML-DSA-65 signature", mldsa65, mldsa, mldsa),
	LATTICE("ML-DSA-87 signature", mldsa87, mldsa, mldsa),
	LATTICE("ML-DSA-65 verification", mldsa65, mldsa, mldsa_verification),
	LATTICE("ML-DSA-65 generation", mldsa65, nothing, lattice_generation),
	LATTICE("ML-KEM-768 decapsulation", mlkem768, mlkem, mlkem),
	SIZED("leaky control", 32, ecdsa, leaky_ecdsa),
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

double work_clock(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1e9 + time.tv_nsec;
}
