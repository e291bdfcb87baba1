// SPDX-License-Identifier: GPL-2.0-only
/*
 * OAEP, as in RFC 8017. A block is a zero, the masked seed and the masked data:
 * the label's hash, zeros, a one and the message.
 */

#include <linux/random.h>

#include "base/constant_time.h"
#include "mgf1.h"
#include "ops.h"
#include "rsa_crypt.h"

static int oaep_setup(struct ncr_rsa_crypt *crypt, struct ncr_request *req)
{
	struct ncr_bytes label = ncr_attr_bytes(&req->attrs, NCR_ATTR_LABEL);

	crypt->hash = ncr_hash_find(req, NCR_ATTR_HASH);
	if (IS_ERR(crypt->hash))
		return PTR_ERR(crypt->hash);
	crypt->mgf_hash = ncr_hash_find(req, NCR_ATTR_MGF_HASH);
	if (IS_ERR(crypt->mgf_hash))
		return PTR_ERR(crypt->mgf_hash);
	if (crypt->size < 2 * crypt->hash->size + 2)
		return ncr_fail(req, -EMEDIUMTYPE, "the key is too short for OAEP with %s",
				crypt->hash->name);

	crypt->max_len = crypt->size - 2 * crypt->hash->size - 2;
	return ncr_hash_pieces(ncr_hash_tfm(crypt->hash), &label, 1, crypt->label_hash);
}

static int mask_data(const struct ncr_rsa_crypt *crypt, u8 *block)
{
	size_t seed_len = crypt->hash->size;

	return ncr_mgf1_xor(crypt->mgf_hash, (struct ncr_bytes){ block + 1, seed_len },
			    block + 1 + seed_len, crypt->size - 1 - seed_len);
}

static int mask_seed(const struct ncr_rsa_crypt *crypt, u8 *block)
{
	size_t seed_len = crypt->hash->size;
	struct ncr_bytes data = { block + 1 + seed_len, crypt->size - 1 - seed_len };

	return ncr_mgf1_xor(crypt->mgf_hash, data, block + 1, seed_len);
}

static int oaep_encode(const struct ncr_rsa_crypt *crypt, struct ncr_bytes message, u8 *block)
{
	size_t start = crypt->size - message.len, seed_len = crypt->hash->size;

	memset(block, 0, start);
	get_random_bytes(block + 1, seed_len);
	memcpy(block + 1 + seed_len, crypt->label_hash, seed_len);
	block[start - 1] = 1;
	memcpy(block + start, message.data, message.len);
	return mask_data(crypt, block) ?: mask_seed(crypt, block);
}

/* Telling one fault from another, by error or by time, is Manger's oracle. */
static ssize_t oaep_decode(const struct ncr_rsa_crypt *crypt, const u8 *ciphertext, u8 *block)
{
	u32 good = ct_equal(block[0], 0), searching = U32_MAX, len = 0;
	size_t i, seed_len = crypt->hash->size;
	int err;

	err = mask_seed(crypt, block) ?: mask_data(crypt, block);
	if (err)
		return err;

	for (i = 0; i < seed_len; i++)
		good &= ct_equal(block[1 + seed_len + i], crypt->label_hash[i]);
	for (i = 1 + 2 * seed_len; i < crypt->size; i++) {
		u32 first_nonzero = searching & ~ct_equal(block[i], 0);

		good &= ~first_nonzero | ct_equal(block[i], 1);
		len = ct_select(first_nonzero, crypt->size - 1 - i, len);
		searching &= ~first_nonzero;
	}
	return good & ~searching ? (ssize_t)len : -EBADMSG;
}

const struct ncr_rsa_padding ncr_oaep_padding = { oaep_setup, oaep_encode, oaep_decode };
