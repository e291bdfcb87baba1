// SPDX-License-Identifier: GPL-2.0-only
/* Ed25519, after RFC 8032 section 5.1. */
#include <crypto/hash.h>
#include <crypto/sha2.h>
#include <linux/cache.h>
#include <linux/err.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "backend.h"
#include "ed25519.h"
#include "section.h"

#define SIZE NCR_ED25519_KEY_SIZE

/* A seed's hash. */
struct expanded {
	u8 scalar[SIZE], prefix[SIZE];
};

static struct crypto_shash *sha512 __ro_after_init;

/* The other drivers would leave the seed in vector registers. */
int ncr_ed25519_init(void)
{
	sha512 = crypto_alloc_shash("sha512-generic", 0, 0);
	return PTR_ERR_OR_ZERO(sha512);
}

void ncr_ed25519_exit(void)
{
	crypto_free_shash(sha512);
}

/* Hashes @first, @second unless it is NULL, and a message. Reduces that to a scalar. */
static int hash_to_scalar(u8 out[SHA512_DIGEST_SIZE], const u8 *first, const u8 *second,
			  const u8 *msg, size_t len)
{
	SHASH_DESC_ON_STACK(desc, sha512);
	int err;

	desc->tfm = sha512;
	err = crypto_shash_init(desc) ?: crypto_shash_update(desc, first, SIZE);
	if (!err && second)
		err = crypto_shash_update(desc, second, SIZE);
	for (; !err && len > SZ_64K; msg += SZ_64K, len -= SZ_64K) {
		err = crypto_shash_update(desc, msg, SZ_64K);
		cond_resched();
	}
	err = err ?: crypto_shash_finup(desc, msg, len, out);
	if (!err)
		ncr_wolf_ed_reduce(out);
	return err;
}

static int ed_expand(struct expanded *key, const u8 *seed)
{
	int err = crypto_shash_tfm_digest(sha512, seed, SIZE, (u8 *)key);

	if (err)
		return err;
	key->scalar[0] &= 0xf8;
	key->scalar[SIZE - 1] &= 0x7f;
	key->scalar[SIZE - 1] |= 0x40;
	return 0;
}

static noinline int find_public(const u8 *seed, u8 *public)
{
	struct expanded key;
	int err = ed_expand(&key, seed);

	if (!err)
		ncr_wolf_ed_multiply(public, key.scalar);
	return err;
}

int ncr_ed25519_public(const u8 *seed, u8 *public)
{
	return ncr_wipe_stack(find_public(seed, public));
}

static noinline int ed_sign(const u8 *seed, const u8 *public, const u8 *msg, size_t len, u8 *sig)
{
	u8 nonce[SHA512_DIGEST_SIZE], challenge[SHA512_DIGEST_SIZE], r[SIZE];
	struct expanded key;
	int err;

	err = ed_expand(&key, seed) ?: hash_to_scalar(nonce, key.prefix, NULL, msg, len);
	if (err)
		return err;
	ncr_wolf_ed_multiply(r, nonce);
	err = hash_to_scalar(challenge, r, public, msg, len);
	if (err)
		return err;
	memcpy(sig, r, SIZE);
	ncr_wolf_ed_mul_add(sig + SIZE, challenge, key.scalar, nonce);
	return 0;
}

int ncr_ed25519_sign(const u8 *seed, const u8 *public, const u8 *msg, size_t len, u8 *sig)
{
	return ncr_wipe_stack(ed_sign(seed, public, msg, len, sig));
}

static bool is_reduced_scalar(const u8 *s)
{
	static const u8 order[SIZE] = {
		0xed, 0xd3, 0xf5, 0x5c, 0x1a, 0x63, 0x12, 0x58,
		0xd6, 0x9c, 0xf7, 0xa2, 0xde, 0xf9, 0xde, 0x14, [SIZE - 1] = 0x10,
	};
	int i = SIZE - 1;

	while (i && s[i] == order[i])
		i--;
	return s[i] < order[i];
}

int ncr_ed25519_verify(const u8 *public, const u8 *msg, size_t len, const u8 *sig)
{
	u8 challenge[SHA512_DIGEST_SIZE], r[SIZE];
	int err;

	if (!is_reduced_scalar(sig + SIZE))
		return -EKEYREJECTED;
	err = hash_to_scalar(challenge, sig, public, msg, len);
	if (err)
		return err;

	ncr_section_begin();
	err = ncr_wolf_ed_combine(r, sig + SIZE, challenge, public);
	ncr_section_end();
	return err || memcmp(r, sig, SIZE) ? -EKEYREJECTED : 0;
}
