// SPDX-License-Identifier: GPL-2.0-only
/* AES-GCM, as in NIST SP 800-38D, from the kernel's AES-CTR and GHASH. */

#include <crypto/aes.h>
#include <crypto/scatterwalk.h>
#include <crypto/utils.h>
#include <linux/unaligned.h>

#include "aead.h"
#include "key/key.h"
#include "ops.h"

/* GCM counts in the IV's last 32 bits alone, where CTR would carry into the rest. */
static int run_without_carry(struct ncr_cipher *cipher, struct scatterlist *src,
			     struct scatterlist *dst, size_t len)
{
	u8 nonce[NCR_AEAD_NONCE_SIZE];
	int err;

	memcpy(nonce, cipher->iv, sizeof(nonce));
	err = ncr_cipher_run(cipher, src, dst, len);
	memcpy(cipher->iv, nonce, sizeof(nonce));
	return err;
}

static int gcm_crypt(struct ncr_cipher *cipher, struct scatterlist *src, struct scatterlist *dst,
		     size_t len)
{
	u32 counter = get_unaligned_be32(cipher->iv + NCR_AEAD_NONCE_SIZE);
	size_t first = min_t(u64, len, (BIT_ULL(32) - counter) * AES_BLOCK_SIZE);
	struct scatterlist src_rest[2], dst_rest[2];
	int err = run_without_carry(cipher, src, dst, first);

	if (err || first == len)
		return err;
	return run_without_carry(cipher, scatterwalk_ffwd(src_rest, src, first),
				 scatterwalk_ffwd(dst_rest, dst, first), len - first);
}

static int gcm_absorb(struct ncr_cipher *cipher, struct scatterlist *sg, size_t len)
{
	return ncr_ghash_absorb(&to_aead(cipher)->ghash, sg, len);
}

static int end_ghash(struct ncr_aead *aead, u64 aad_len, u64 text_len, u8 *value)
{
	put_unaligned_be64(8 * aad_len, aead->scratch);
	put_unaligned_be64(8 * text_len, aead->scratch + sizeof(u64));
	return ncr_aead_absorb(aead, aead->scratch, GHASH_BLOCK_SIZE) ?:
	       ncr_ghash_end(&aead->ghash, value);
}

static int set_first_counter(struct ncr_aead *aead, struct ncr_tfm_cache *tfms, struct ncr_bytes iv)
{
	if (iv.len == NCR_AEAD_NONCE_SIZE) {
		memcpy(aead->cipher.iv, iv.data, NCR_AEAD_NONCE_SIZE);
		put_unaligned_be32(1, aead->cipher.iv + NCR_AEAD_NONCE_SIZE);
		return 0;
	}
	return ncr_ghash_start(&aead->ghash, tfms, aead->tag) ?:
	       ncr_aead_absorb(aead, iv.data, iv.len) ?:
	       ncr_aead_pad(aead, iv.len) ?:
	       end_ghash(aead, 0, iv.len, aead->cipher.iv);
}

static int gcm_start(struct ncr_cipher *cipher, struct ncr_session *session,
		     struct ncr_request *req)
{
	struct ncr_bytes iv = ncr_attr_bytes(&req->attrs, NCR_ATTR_IV);
	struct ncr_aead *aead = to_aead(cipher);
	struct ncr_tfm_cache *tfms = &session->key->tfms;
	int err;

	if (!iv.len)
		return ncr_fail(req, -EINVAL, "the IV is empty");
	cipher->budget = (BIT_ULL(32) - 2) * AES_BLOCK_SIZE;

	/* The IV and the tag start as zeros, so the tag becomes GHASH's key. */
	err = ncr_cipher_attach(cipher, session) ?:
	      ncr_cipher_in_place(cipher, aead->tag, AES_BLOCK_SIZE) ?:
	      set_first_counter(aead, tfms, iv) ?:
	      ncr_ghash_start(&aead->ghash, tfms, aead->tag);

	/* The first block of keystream waits in the tag, which it masks. */
	memzero_explicit(aead->tag, sizeof(aead->tag));
	return err ?: ncr_cipher_in_place(cipher, aead->tag, AES_BLOCK_SIZE);
}

static int gcm_tag(struct ncr_cipher *cipher)
{
	struct ncr_aead *aead = to_aead(cipher);
	int err = end_ghash(aead, aead->aad.len, aead->text_len, aead->scratch);

	crypto_xor(aead->tag, aead->scratch, NCR_AEAD_TAG_SIZE);
	return err;
}

const struct ncr_mode ncr_gcm_mode = {
	.stream = true,
	.start = gcm_start,
	.crypt = gcm_crypt,
	.absorb = gcm_absorb,
	.tag = gcm_tag,
	.takes_whole = ncr_gcm_takes_whole,
	.whole = ncr_gcm_whole,
};
