// SPDX-License-Identifier: GPL-2.0-only
/* Ed25519, after RFC 8032 section 5.1. */
#include <crypto/hash.h>
#include <crypto/sha2.h>
#include <linux/bits.h>
#include <linux/cache.h>
#include <linux/err.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "backend.h"
#include "ed25519.h"
#include "section.h"

#define SIZE NCR_ED25519_KEY_SIZE
#define WORDS (SIZE / sizeof(u64))

/* A seed's hash. Scalars are little-endian, in RFC 8032 and in memory alike. */
struct expanded {
	u64 scalar[WORDS];
	u8 prefix[SIZE];
};

static typeof(edwards25519_decode) *const decode[] = NCR_TWINS(edwards25519_decode);
static typeof(bignum_madd_n25519) *const mul_add[] = NCR_TWINS(bignum_madd_n25519);
static typeof(edwards25519_scalarmulbase) *const times_base[] =
	NCR_TWINS(edwards25519_scalarmulbase);
static typeof(edwards25519_scalarmuldouble) *const combine[] =
	NCR_TWINS(edwards25519_scalarmuldouble);

static struct crypto_shash *hasher __ro_after_init;

int ncr_ed25519_init(void)
{
	hasher = crypto_alloc_shash("sha512", 0, 0);
	return PTR_ERR_OR_ZERO(hasher);
}

void ncr_ed25519_exit(void)
{
	crypto_free_shash(hasher);
}

/* Hashes @first, @second unless it is NULL, and a message. Reduces that to a scalar. */
static int hash_to_scalar(u64 *scalar, const u8 *first, const u8 *second, const u8 *msg, size_t len)
{
	u64 hash[SHA512_DIGEST_SIZE / sizeof(u64)];
	SHASH_DESC_ON_STACK(desc, hasher);
	int err;

	desc->tfm = hasher;
	err = crypto_shash_init(desc) ?: crypto_shash_update(desc, first, SIZE);
	if (!err && second)
		err = crypto_shash_update(desc, second, SIZE);
	for (; !err && len > SZ_64K; msg += SZ_64K, len -= SZ_64K) {
		err = crypto_shash_update(desc, msg, SZ_64K);
		cond_resched();
	}
	err = err ?: crypto_shash_finup(desc, msg, len, (u8 *)hash);
	if (!err)
		bignum_mod_n25519(scalar, 2 * WORDS, hash);
	return err;
}

static int ed_expand(struct expanded *key, const u8 *seed)
{
	int err = crypto_shash_tfm_digest(hasher, seed, SIZE, (u8 *)key);

	if (err)
		return err;
	key->scalar[0] &= ~7ULL;
	key->scalar[WORDS - 1] &= ~BIT_ULL(63);
	key->scalar[WORDS - 1] |= BIT_ULL(62);
	return 0;
}

/* SHA-512 leaves its input in vector registers, which only the same CPU can wipe. */
static void begin_secret_hashing(void)
{
	migrate_disable();
}

static int end_secret_hashing(int err)
{
	ncr_section_begin();
	ncr_section_end();
	migrate_enable();
	return err;
}

/* None of the routines for this curve uses vector registers, so they need no section. */
static void encode_multiple(u8 *out, const u64 *scalar)
{
	u64 point[2 * WORDS];

	times_base[ncr_twin](point, scalar);
	edwards25519_encode(out, point);
}

static noinline int find_public(const u8 *seed, u8 *public)
{
	struct expanded key;
	int err;

	begin_secret_hashing();
	err = end_secret_hashing(ed_expand(&key, seed));
	if (!err)
		encode_multiple(public, key.scalar);
	return err;
}

int ncr_ed25519_public(const u8 *seed, u8 *public)
{
	return ncr_wipe_stack(find_public(seed, public));
}

static noinline int ed_sign(const u8 *seed, const u8 *public, const u8 *msg, size_t len, u8 *sig)
{
	u64 nonce[WORDS], challenge[WORDS], s[WORDS];
	struct expanded key;
	u8 r[SIZE];
	int err;

	begin_secret_hashing();
	err = end_secret_hashing(ed_expand(&key, seed) ?:
				 hash_to_scalar(nonce, key.prefix, NULL, msg, len));
	if (err)
		return err;
	encode_multiple(r, nonce);
	err = hash_to_scalar(challenge, r, public, msg, len);
	if (err)
		return err;
	mul_add[ncr_twin](s, challenge, key.scalar, nonce);
	memcpy(sig, r, SIZE);
	memcpy(sig + SIZE, s, SIZE);
	return 0;
}

int ncr_ed25519_sign(const u8 *seed, const u8 *public, const u8 *msg, size_t len, u8 *sig)
{
	return ncr_wipe_stack(ed_sign(seed, public, msg, len, sig));
}

/* Valid if S is reduced, and R is the encoding of S * B - challenge * A. */
int ncr_ed25519_verify(const u8 *public, const u8 *msg, size_t len, const u8 *sig)
{
	u64 challenge[WORDS], s[WORDS], reduced[WORDS], a[2 * WORDS], point[2 * WORDS];
	u8 r[SIZE];
	int err;

	memcpy(s, sig + SIZE, SIZE);
	bignum_mod_n25519(reduced, WORDS, s);
	if (memcmp(reduced, s, SIZE) || decode[ncr_twin](a, public))
		return -EKEYREJECTED;
	err = hash_to_scalar(challenge, sig, public, msg, len);
	if (err)
		return err;

	bignum_neg_p25519(a, a);
	combine[ncr_twin](point, challenge, a, s);
	edwards25519_encode(r, point);
	return memcmp(r, sig, SIZE) ? -EKEYREJECTED : 0;
}
