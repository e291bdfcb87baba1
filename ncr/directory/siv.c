// SPDX-License-Identifier: GPL-2.0-only
/* AES-SIV (RFC 5297), and NIST SP 800-108's key derivation in counter mode. */

#include <crypto/algapi.h>
#include <crypto/hash.h>
#include <crypto/skcipher.h>
#include <crypto/utils.h>
#include <linux/unaligned.h>
#include <ncr/vectors.h>

#include "base/tfm.h"
#include "siv.h"

#define BLOCK AES_BLOCK_SIZE
#define MAX_KDF_INPUT 64

int ncr_siv_init(struct ncr_siv *siv)
{
	siv->memo = NULL;
	siv->cmac = crypto_alloc_shash("cmac(aes)", 0, 0);
	if (IS_ERR(siv->cmac))
		return ncr_tfm_error(PTR_ERR(siv->cmac));
	siv->ecb = crypto_alloc_lskcipher("ecb(aes)", 0, 0);
	if (IS_ERR(siv->ecb)) {
		crypto_free_shash(siv->cmac);
		return ncr_tfm_error(PTR_ERR(siv->ecb));
	}
	return 0;
}

void ncr_siv_exit(struct ncr_siv *siv)
{
	crypto_free_lskcipher(siv->ecb);
	crypto_free_shash(siv->cmac);
}

int ncr_siv_derive(struct ncr_siv *siv, const u8 key[NCR_KDF_KEY_SIZE],
		   const struct ncr_siv_context *context, u8 out[NCR_KDF_SIZE])
{
	size_t label_size = strlen(context->label) + 1, len = 1 + label_size + context->len;
	SHASH_DESC_ON_STACK(desc, siv->cmac);
	u8 message[MAX_KDF_INPUT];
	int err;

	if (WARN_ON_ONCE(len + sizeof(__be16) > sizeof(message)))
		return -EINVAL;
	memcpy(message + 1, context->label, label_size);
	memcpy(message + 1 + label_size, context->data, context->len);
	put_unaligned_be16(NCR_KDF_SIZE * BITS_PER_BYTE, message + len);

	guard(ncr_vectors)();
	desc->tfm = siv->cmac;
	err = crypto_shash_setkey(siv->cmac, key, NCR_KDF_KEY_SIZE);
	for (*message = 1; *message <= NCR_KDF_SIZE / BLOCK && !err; ++*message, out += BLOCK)
		err = crypto_shash_digest(desc, message, len + sizeof(__be16), out);
	shash_desc_zero(desc);
	return err;
}

int ncr_siv_set_key(struct ncr_siv *siv, const u8 key[NCR_KDF_SIZE])
{
	return crypto_shash_setkey(siv->cmac, key, AES_KEYSIZE_256) ?:
	       crypto_lskcipher_setkey(siv->ecb, key + AES_KEYSIZE_256, AES_KEYSIZE_256);
}

void ncr_siv_forget(struct ncr_siv *siv)
{
	static const u8 nothing[NCR_KDF_SIZE];

	WARN_ON_ONCE(ncr_siv_set_key(siv, nothing));
}

static void double_block(u8 *block)
{
	u64 high = get_unaligned_be64(block), low = get_unaligned_be64(block + sizeof(u64));

	put_unaligned_be64(high << 1 | low >> 63, block);
	put_unaligned_be64(low << 1 ^ (-(high >> 63) & 0x87), block + sizeof(u64));
}

/* S2V's step for one string of associated data. */
static int siv_absorb(struct shash_desc *desc, u8 *state, const void *data, size_t len)
{
	u8 mac[BLOCK];
	int err = crypto_shash_digest(desc, data, len, mac);

	double_block(state);
	crypto_xor(state, mac, BLOCK);
	memzero_explicit(mac, sizeof(mac));
	return err;
}

static int absorb_last(struct shash_desc *desc, u8 *state, const u8 *text, size_t len, u8 *iv)
{
	size_t head = len < BLOCK ? 0 : len - BLOCK;

	if (len < BLOCK) {
		double_block(state);
		state[len] ^= 0x80;
	}
	crypto_xor(state, text + head, len - head);
	return crypto_shash_init(desc) ?: crypto_shash_update(desc, text, head) ?:
	       crypto_shash_finup(desc, state, BLOCK, iv);
}

static int absorb_context(struct shash_desc *desc, u8 *state, const struct ncr_siv_context *context,
			  struct ncr_siv_memo *memo)
{
	int err;

	if (memo && memo->label == context->label) {
		memcpy(state, memo->state, BLOCK);
		return 0;
	}
	err = crypto_shash_digest(desc, state, BLOCK, state) ?:
	      siv_absorb(desc, state, context->data, context->len) ?:
	      siv_absorb(desc, state, context->label, strlen(context->label));
	if (memo && !err) {
		memcpy(memo->state, state, BLOCK);
		memo->label = context->label;
	}
	return err;
}

static int siv_s2v(struct ncr_siv *siv, const struct ncr_siv_context *context, const u8 *text,
		   size_t len, u8 *iv)
{
	SHASH_DESC_ON_STACK(desc, siv->cmac);
	u8 state[BLOCK] = {};
	int err;

	desc->tfm = siv->cmac;
	err = absorb_context(desc, state, context, context->len ? NULL : siv->memo) ?:
	      absorb_last(desc, state, text, len, iv);
	shash_desc_zero(desc);
	memzero_explicit(state, sizeof(state));
	return err;
}

/* The kernel's CTR needs scatterlists, which cannot describe a stack. */
static int apply_stream(struct ncr_siv *siv, const u8 *iv, const u8 *in, size_t len, u8 *out)
{
	u8 counter[BLOCK] __aligned(BLOCK), stream[BLOCK] __aligned(BLOCK);
	size_t done;
	int err = 0;

	memcpy(counter, iv, BLOCK);
	counter[8] &= 0x7f;
	counter[12] &= 0x7f;
	for (done = 0; done < len && !err; done += BLOCK) {
		err = crypto_lskcipher_encrypt(siv->ecb, counter, stream, BLOCK, NULL);
		crypto_xor_cpy(out + done, in + done, stream, min_t(size_t, len - done, BLOCK));
		crypto_inc(counter, BLOCK);
	}
	memzero_explicit(stream, sizeof(stream));
	return err;
}

int ncr_siv_encrypt(struct ncr_siv *siv, const struct ncr_siv_context *context, const u8 *in,
		    size_t len, u8 *out)
{
	guard(ncr_vectors)();
	return siv_s2v(siv, context, in, len, out) ?: apply_stream(siv, out, in, len, out + BLOCK);
}

int ncr_siv_decrypt(struct ncr_siv *siv, const struct ncr_siv_context *context, const u8 *in,
		    size_t len, u8 *out)
{
	u8 iv[BLOCK];
	int err;

	guard(ncr_vectors)();
	if (len < BLOCK)
		return -EBADMSG;
	len -= BLOCK;
	err = apply_stream(siv, in, in + BLOCK, len, out) ?: siv_s2v(siv, context, out, len, iv);
	if (!err && crypto_memneq(iv, in, BLOCK))
		err = -EBADMSG;
	if (err)
		memzero_explicit(out, len);
	return err;
}
