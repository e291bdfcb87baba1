// SPDX-License-Identifier: GPL-2.0-only
/* RSA signatures: PKCS#1 v1.5 and PSS, as in RFC 8017. */

#include <linux/asn1.h>
#include <linux/cleanup.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "backend/backend.h"
#include "key/key.h"
#include "mgf1.h"
#include "ops.h"
#include "rsa_crypt.h"
#include "signature.h"

#define DER_SEQUENCE	(ASN1_CONS_BIT | ASN1_SEQ)
#define PSS_TRAILER	0xbc

/* Recovers the encoded message. */
static int open_signature(const struct ncr_signature *sig, const u8 *value, u8 *encoded)
{
	int err = ncr_rsa_public(sig->key->rsa, value, encoded);

	return err == -EDOM ? -EKEYREJECTED : err;
}

static int pkcs1_setup(struct ncr_signature *sig, struct ncr_request *req)
{
	if (sig->key->policy.pss_only)
		return ncr_fail(req, -EPERM, "the key is for RSA-PSS alone");
	sig->len = ncr_key_size(sig->key);
	sig->max_input = sig->len - NCR_PKCS1_OVERHEAD;
	sig->may_be_empty = true;
	return 0;
}

static u8 *prepend_bytes(u8 *start, const u8 *data, size_t len)
{
	return memcpy(start - len, data, len);
}

/* Turns the digest at @start into a DigestInfo, and returns where that starts. */
static u8 *prepend_digest_info(u8 *start, const struct ncr_hash_type *hash)
{
	const u8 after_oid[] = { ASN1_NULL, 0, ASN1_OTS, hash->size };
	const u8 before_oid[] = {
		DER_SEQUENCE, hash->oid_len + 8 + hash->size,
		DER_SEQUENCE, hash->oid_len + 4,
		ASN1_OID, hash->oid_len
	};

	start = prepend_bytes(start, after_oid, sizeof(after_oid));
	start = prepend_bytes(start, hash->oid, hash->oid_len);
	return prepend_bytes(start, before_oid, sizeof(before_oid));
}

static void pkcs1_encode(const struct ncr_signature *sig, struct ncr_bytes text, u8 *encoded)
{
	u8 *start;

	memset(encoded, 0xff, sig->len);
	encoded[0] = 0;
	encoded[1] = 1;
	start = prepend_bytes(encoded + sig->len, text.data, text.len);
	if (sig->hash)
		start = prepend_digest_info(start, sig->hash);
	start[-1] = 0;
}

static int pkcs1_sign(const struct ncr_signature *sig, struct ncr_bytes text, u8 *value)
{
	pkcs1_encode(sig, text, value);
	return ncr_rsa_private(sig->key->rsa, value, value);
}

/* Encodes and compares. Parsing the padding is how forgeries get through. */
static int pkcs1_verify(const struct ncr_signature *sig, struct ncr_bytes text, const u8 *value)
{
	u8 *found __free(kfree) = kmalloc_array(2, sig->len, GFP_KERNEL);
	int err;

	if (!found)
		return -ENOMEM;
	err = open_signature(sig, value, found);
	if (err)
		return err;
	pkcs1_encode(sig, text, found + sig->len);
	return memcmp(found, found + sig->len, sig->len) ? -EKEYREJECTED : 0;
}

const struct ncr_signer ncr_pkcs1_signer = { pkcs1_setup, pkcs1_sign, pkcs1_verify };

/* An encoded message is the masked block (zeros, a one, the salt), a hash and the trailer. */
static size_t pss_block_len(const struct ncr_signature *sig)
{
	return ncr_key_pss_size(sig->key) - sig->hash->size - 1;
}

/* Where that starts, in a number as wide as the modulus. */
static u8 *pss_message(const struct ncr_signature *sig, u8 *number)
{
	return number + sig->len - ncr_key_pss_size(sig->key);
}

/* The bits of its first byte that count. */
static u8 pss_first_bits(const struct ncr_signature *sig)
{
	return 0xff >> (8 * ncr_key_pss_size(sig->key) - (sig->key->bits - 1));
}

/* The key's limits, if it has any, are also the defaults. */
static int pss_read_parameters(struct ncr_signature *sig, struct ncr_request *req)
{
	const struct ncr_rsa_pss *limits = &sig->key->policy.pss;
	u32 hash = ncr_attr_u32(&req->attrs, NCR_ATTR_HASH, 0);
	u32 mgf_hash = ncr_attr_u32(&req->attrs, NCR_ATTR_MGF_HASH, limits->mgf_hash ?: hash);

	sig->salt_len = ncr_attr_u32(&req->attrs, NCR_ATTR_SALT_LEN,
				     limits->hash ? limits->salt_len : sig->hash->size);
	if (limits->hash && (hash != limits->hash || mgf_hash != limits->mgf_hash ||
			     sig->salt_len < limits->salt_len))
		return ncr_fail(req, -EPERM,
				"the key is limited to %s, MGF1 with %s, and %u or more bytes of salt",
				ncr_hash_get(limits->hash)->name,
				ncr_hash_get(limits->mgf_hash)->name, limits->salt_len);
	sig->mgf_hash = ncr_hash_choose(req, mgf_hash);
	return PTR_ERR_OR_ZERO(sig->mgf_hash);
}

static int pss_setup(struct ncr_signature *sig, struct ncr_request *req)
{
	int err = pss_read_parameters(sig, req);

	if (err)
		return err;
	sig->len = ncr_key_size(sig->key);
	if (sig->salt_len == NCR_SALT_LEN_ANY &&
	    ncr_attr_u32(&req->attrs, NCR_ATTR_OPERATION, 0) == NCR_OP_VERIFY)
		return 0;
	if (sig->salt_len >= pss_block_len(sig))
		return ncr_fail(req, -EINVAL, "with this key and hash a salt has at most %zu bytes",
				pss_block_len(sig) - 1);
	return 0;
}

static int pss_hash(const struct ncr_signature *sig, struct ncr_bytes text, struct ncr_bytes salt,
		    u8 *digest)
{
	static const u8 zeros[8];
	const struct ncr_bytes pieces[] = { { zeros, sizeof(zeros) }, text, salt };

	return ncr_hash_pieces(ncr_hash_tfm(sig->hash), pieces, ARRAY_SIZE(pieces), digest);
}

static int pss_mask(const struct ncr_signature *sig, u8 *encoded)
{
	struct ncr_bytes seed = { encoded + pss_block_len(sig), sig->hash->size };
	int err = ncr_mgf1_xor(sig->mgf_hash, seed, encoded, pss_block_len(sig));

	encoded[0] &= pss_first_bits(sig);
	return err;
}

static int pss_sign(const struct ncr_signature *sig, struct ncr_bytes text, u8 *value)
{
	u8 *encoded = pss_message(sig, value);
	u8 *digest = encoded + pss_block_len(sig), *salt = digest - sig->salt_len;

	memset(value, 0, salt - value);
	salt[-1] = 1;
	get_random_bytes(salt, sig->salt_len);
	value[sig->len - 1] = PSS_TRAILER;

	return pss_hash(sig, text, (struct ncr_bytes){ salt, sig->salt_len }, digest) ?:
	       pss_mask(sig, encoded) ?:
	       ncr_rsa_private(sig->key->rsa, value, value);
}

static int pss_verify(const struct ncr_signature *sig, struct ncr_bytes text, const u8 *value)
{
	u8 *number __free(kfree) = kmalloc(sig->len, GFP_KERNEL);
	size_t block_len = pss_block_len(sig);
	u8 digest[NCR_MAX_DIGEST_SIZE], *encoded;
	struct ncr_bytes salt;
	const u8 *one;
	int err;

	if (!number)
		return -ENOMEM;
	err = open_signature(sig, value, number);
	if (err)
		return err;
	encoded = pss_message(sig, number);
	if (!mem_is_zero(number, encoded - number) || (encoded[0] & ~pss_first_bits(sig)) ||
	    number[sig->len - 1] != PSS_TRAILER)
		return -EKEYREJECTED;
	err = pss_mask(sig, encoded);
	if (err)
		return err;

	one = memchr_inv(encoded, 0, block_len);
	if (!one || *one != 1)
		return -EKEYREJECTED;
	salt = (struct ncr_bytes){ one + 1, encoded + block_len - (one + 1) };
	if (sig->salt_len == NCR_SALT_LEN_ANY ? salt.len < sig->key->policy.pss.salt_len :
						salt.len != sig->salt_len)
		return -EKEYREJECTED;

	return pss_hash(sig, text, salt, digest) ?:
	       (memcmp(digest, encoded + block_len, sig->hash->size) ? -EKEYREJECTED : 0);
}

const struct ncr_signer ncr_pss_signer = { pss_setup, pss_sign, pss_verify };
