// SPDX-License-Identifier: GPL-2.0-only
/*
 * PKCS#1 v1.5 encryption, with the implicit rejection of the CFRG's guidance on
 * RSA (draft-irtf-cfrg-rsa-guidance). A ciphertext with bad padding decrypts to
 * a message that depends only on it and on the key, so that nobody can tell it
 * from a good one, which is all that Bleichenbacher's attack needs to know.
 */

#include <crypto/sha2.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/unaligned.h>

#include "base/constant_time.h"
#include "key/key.h"
#include "ops.h"
#include "rsa_crypt.h"

#define LENGTH_CANDIDATES 128

/* The stand-in for one ciphertext's message. */
struct decoy {
	u8 key[SHA256_DIGEST_SIZE];
	u8 lengths[LENGTH_CANDIDATES * sizeof(u16)];
	u8 block[];
};

static int pkcs1_setup(struct ncr_rsa_crypt *crypt, struct ncr_request *req)
{
	crypt->max_len = crypt->size - NCR_PKCS1_OVERHEAD;
	return 0;
}

static int pkcs1_encode(const struct ncr_rsa_crypt *crypt, struct ncr_bytes message, u8 *block)
{
	size_t i, start = crypt->size - message.len;

	block[0] = 0;
	block[1] = 2;
	for (i = 2; i < start - 1; i++)
		block[i] = get_random_u32_inclusive(1, U8_MAX);
	block[start - 1] = 0;
	memcpy(block + start, message.data, message.len);
	return 0;
}

/* The guidance's IRPRF. @out has room for whole digests. */
static int expand_decoy(struct crypto_shash *hmac, const char *label, u8 *out, size_t len)
{
	__be16 counter = 0, bits = cpu_to_be16(8 * len);
	const struct ncr_bytes pieces[] = {
		{ (u8 *)&counter, sizeof(counter) },
		{ label, strlen(label) },
		{ (u8 *)&bits, sizeof(bits) },
	};
	size_t done;
	int err = 0;

	for (done = 0; done < len && !err; done += SHA256_DIGEST_SIZE) {
		err = ncr_hash_pieces(hmac, pieces, ARRAY_SIZE(pieces), out + done);
		be16_add_cpu(&counter, 1);
	}
	return err;
}

static int make_decoy(const struct ncr_rsa_crypt *crypt, const u8 *ciphertext, struct decoy *decoy)
{
	const struct ncr_hash_type *hash = ncr_hash_get(NCR_HASH_SHA256);
	struct ncr_bytes d = ncr_key_bytes(crypt->key, NCR_ATTR_RSA_D);
	struct crypto_shash *hmac;
	int err;

	err = ncr_hash_pieces(ncr_hash_tfm(hash), &d, 1, decoy->key);
	if (err)
		return err;
	hmac = ncr_hmac_new(hash, (struct ncr_bytes){ decoy->key, sizeof(decoy->key) });
	if (IS_ERR(hmac))
		return PTR_ERR(hmac);

	err = crypto_shash_tfm_digest(hmac, ciphertext, crypt->size, decoy->key) ?:
	      crypto_shash_setkey(hmac, decoy->key, sizeof(decoy->key)) ?:
	      expand_decoy(hmac, "length", decoy->lengths, sizeof(decoy->lengths)) ?:
	      expand_decoy(hmac, "message", decoy->block, crypt->size);
	crypto_free_shash(hmac);
	return err;
}

/* The last candidate that a message could have as its length. */
static u32 decoy_len(const struct ncr_rsa_crypt *crypt, const struct decoy *decoy)
{
	u32 bound = crypt->max_len + 1, mask = BIT(fls(bound)) - 1, len = 0;
	size_t i;

	for (i = 0; i < sizeof(decoy->lengths); i += sizeof(u16)) {
		u32 candidate = get_unaligned_be16(decoy->lengths + i) & mask;

		len = ct_select(ct_less(candidate, bound), candidate, len);
	}
	return len;
}

static u32 choose_message(const struct ncr_rsa_crypt *crypt, const struct decoy *decoy, u8 *block)
{
	u32 good = ct_equal(block[0], 0) & ct_equal(block[1], 2), searching = U32_MAX, len = 0;
	size_t i;

	for (i = 2; i < crypt->size; i++) {
		u32 first_zero = searching & ct_equal(block[i], 0);

		len = ct_select(first_zero, crypt->size - 1 - i, len);
		searching &= ~first_zero;
	}
	good &= ~searching & ~ct_less(crypt->max_len, len);

	for (i = 0; i < crypt->size; i++)
		block[i] = ct_select(good, block[i], decoy->block[i]);
	return ct_select(good, len, decoy_len(crypt, decoy));
}

static ssize_t pkcs1_decode(const struct ncr_rsa_crypt *crypt, const u8 *ciphertext, u8 *block)
{
	size_t room = round_up(crypt->size, SHA256_DIGEST_SIZE);
	struct decoy *decoy = kmalloc(struct_size(decoy, block, room), GFP_KERNEL);
	ssize_t result;

	if (!decoy)
		return -ENOMEM;
	result = make_decoy(crypt, ciphertext, decoy);
	if (!result)
		result = choose_message(crypt, decoy, block);
	kfree_sensitive(decoy);
	return result;
}

const struct ncr_rsa_padding ncr_pkcs1_padding = { pkcs1_setup, pkcs1_encode, pkcs1_decode };
