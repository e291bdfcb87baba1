// SPDX-License-Identifier: GPL-2.0-only
/* ChaCha20-Poly1305, as in RFC 8439, from the kernel's ChaCha20 and Poly1305. */

#include <crypto/chacha.h>
#include <crypto/poly1305.h>
#include <linux/unaligned.h>

#include "aead.h"
#include "ops.h"

/* The kernel's IV is a block counter and then the nonce, and it does not advance by itself. */
static int chacha_poly_crypt(struct ncr_cipher *cipher, struct scatterlist *src,
			     struct scatterlist *dst, size_t len)
{
	u32 counter = get_unaligned_le32(cipher->iv);
	int err = ncr_cipher_run(cipher, src, dst, len);

	put_unaligned_le32(counter + DIV_ROUND_UP(len, CHACHA_BLOCK_SIZE), cipher->iv);
	return err;
}

static int chacha_poly_start(struct ncr_cipher *cipher, struct ncr_session *session,
			     struct ncr_request *req)
{
	struct ncr_bytes nonce = ncr_attr_bytes(&req->attrs, NCR_ATTR_IV);
	struct ncr_aead *aead = to_aead(cipher);
	int err;

	if (nonce.len != NCR_AEAD_NONCE_SIZE)
		return ncr_fail(req, -EINVAL, "the IV must have %u bytes, not %zu",
				NCR_AEAD_NONCE_SIZE, nonce.len);
	memcpy(cipher->iv + sizeof(u32), nonce.data, NCR_AEAD_NONCE_SIZE);
	cipher->budget = (u64)U32_MAX * CHACHA_BLOCK_SIZE;

	/* Block zero of the keystream is Poly1305's key. */
	err = ncr_cipher_attach(cipher, session) ?:
	      ncr_cipher_in_place(cipher, aead->scratch, CHACHA_BLOCK_SIZE);
	if (!err)
		poly1305_init(&aead->poly1305, aead->scratch);
	return err;
}

static int poly1305_piece(void *state, const u8 *data, size_t len)
{
	poly1305_update(state, data, len);
	return 0;
}

static int chacha_poly_absorb(struct ncr_cipher *cipher, struct scatterlist *sg, size_t len)
{
	return ncr_pages_each_piece(sg, len, poly1305_piece, &to_aead(cipher)->poly1305);
}

static int chacha_poly_tag(struct ncr_cipher *cipher)
{
	struct ncr_aead *aead = to_aead(cipher);

	put_unaligned_le64(aead->aad.len, aead->scratch);
	put_unaligned_le64(aead->text_len, aead->scratch + sizeof(u64));
	poly1305_update(&aead->poly1305, aead->scratch, POLY1305_BLOCK_SIZE);
	poly1305_final(&aead->poly1305, aead->tag);
	return 0;
}

const struct ncr_mode ncr_chacha_poly_mode = {
	.stream = true,
	.start = chacha_poly_start,
	.crypt = chacha_poly_crypt,
	.absorb = chacha_poly_absorb,
	.tag = chacha_poly_tag,
};
