// SPDX-License-Identifier: GPL-2.0-or-later
/* Nettle has the Blowfish cipher and SHA-512. Only bcrypt's costly key schedule is here. */
#include <endian.h>
#include <gmp.h>
#include <nettle/blowfish.h>
#include <nettle/memxor.h>
#include <nettle/sha2.h>
#include <sys/param.h>

#include "bcrypt.h"

#define HASH_WORDS	8
#define HASH_SIZE	32
#define SEED_WORDS	(SHA512_DIGEST_SIZE / 4)
#define REPEATS		64
#define PLAINTEXT	"OxychromaticBlowfishSwatDynamite"

#define P_WORDS		18
#define S_WORDS		256
#define STATE_WORDS	(P_WORDS + 4 * S_WORDS)
#define GUARD_BITS	64

/* A SHA-512 digest, which stands in for the password or the salt. */
struct seed {
	uint32_t words[SEED_WORDS];	/* big-endian */
};

/* Adds @factor times arctan(1 / @x) to @sum, a fixed-point number with @bits after the point. */
static void add_arctan(mpz_t sum, long factor, unsigned long x, unsigned long bits)
{
	mpz_t power, term;

	mpz_init(term);
	mpz_init_set_si(power, factor);
	mpz_mul_2exp(power, power, bits);
	mpz_tdiv_q_ui(power, power, x);
	for (unsigned long n = 1; mpz_sgn(power); n += 2) {
		mpz_tdiv_q_ui(term, power, n);
		mpz_add(sum, sum, term);
		mpz_tdiv_q_ui(power, power, x * x);
		mpz_neg(power, power);
	}
	mpz_clears(power, term, NULL);
}

static uint32_t *state_word(struct blowfish_ctx *state, size_t index)
{
	if (index < P_WORDS)
		return &state->p[index];
	return &state->s[(index - P_WORDS) / S_WORDS][(index - P_WORDS) % S_WORDS];
}

/* Blowfish starts from the fraction of pi, which Nettle keeps to itself. This is Machin's sum. */
static void fill_with_pi(struct blowfish_ctx *state)
{
	const unsigned long bits = 32UL * STATE_WORDS + GUARD_BITS;
	mpz_t pi;

	mpz_init(pi);
	add_arctan(pi, 16, 5, bits);
	add_arctan(pi, -4, 239, bits);
	mpz_tdiv_q_2exp(pi, pi, GUARD_BITS);
	for (size_t i = STATE_WORDS; i--; mpz_tdiv_q_2exp(pi, pi, 32))
		*state_word(state, i) = mpz_get_ui(pi);
	mpz_clear(pi);
}

/* Blowfish's key schedule, with @salt mixed into the chain of blocks unless it is NULL. */
static void bcrypt_expand(struct blowfish_ctx *state, const struct seed *key,
			  const struct seed *salt)
{
	uint32_t block[2] = { 0 };

	for (size_t i = 0; i < P_WORDS; i++)
		state->p[i] ^= be32toh(key->words[i % SEED_WORDS]);
	for (size_t i = 0; i < STATE_WORDS; i += 2) {
		if (salt) {
			block[0] ^= salt->words[i % SEED_WORDS];
			block[1] ^= salt->words[(i + 1) % SEED_WORDS];
		}
		blowfish_encrypt(state, sizeof(block), (uint8_t *)block, (uint8_t *)block);
		*state_word(state, i) = be32toh(block[0]);
		*state_word(state, i + 1) = be32toh(block[1]);
	}
}

static void bcrypt_hash(const struct blowfish_ctx *initial, const struct seed *password,
			const struct seed *salt, uint32_t hash[HASH_WORDS])
{
	struct blowfish_ctx state = *initial;

	bcrypt_expand(&state, password, salt);
	for (int i = 0; i < REPEATS; i++) {
		bcrypt_expand(&state, salt, NULL);
		bcrypt_expand(&state, password, NULL);
	}
	memcpy(hash, PLAINTEXT, HASH_SIZE);
	for (int i = 0; i < REPEATS; i++)
		blowfish_encrypt(&state, HASH_SIZE, (uint8_t *)hash, (uint8_t *)hash);
	for (int i = 0; i < HASH_WORDS; i++)
		hash[i] = htole32(be32toh(hash[i]));
	explicit_bzero(&state, sizeof(state));
}

static void make_seed(struct seed *seed, struct bytes data, struct bytes more)
{
	struct sha512_ctx sha;

	sha512_init(&sha);
	sha512_update(&sha, data.len, data.data);
	sha512_update(&sha, more.len, more.data);
	sha512_digest(&sha, sizeof(seed->words), (uint8_t *)seed->words);
	explicit_bzero(&sha, sizeof(sha));
}

/* PBKDF2's outline, but that the blocks are interleaved byte by byte. */
void bcrypt_pbkdf(struct bytes password, struct bytes salt, uint32_t rounds, uint8_t *out,
		  size_t len)
{
	const struct bytes nothing = bytes_of_string("");
	const size_t blocks = howmany(len, HASH_SIZE);
	struct blowfish_ctx initial;
	struct {
		struct seed password, salt;
		uint32_t hash[HASH_WORDS];
		uint8_t sum[HASH_SIZE];
	} work;

	fill_with_pi(&initial);
	make_seed(&work.password, password, nothing);
	for (size_t block = 0; block < blocks; block++) {
		uint32_t counter = htobe32(block + 1);

		make_seed(&work.salt, salt, bytes_of(&counter, sizeof(counter)));
		memset(work.sum, 0, HASH_SIZE);
		for (uint32_t round = 0; round < rounds; round++) {
			bcrypt_hash(&initial, &work.password, &work.salt, work.hash);
			memxor(work.sum, work.hash, HASH_SIZE);
			make_seed(&work.salt, bytes_of(work.hash, HASH_SIZE), nothing);
		}
		for (size_t i = 0; i * blocks + block < len; i++)
			out[i * blocks + block] = work.sum[i];
	}
	explicit_bzero(&work, sizeof(work));
}
