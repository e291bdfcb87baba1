// SPDX-License-Identifier: GPL-2.0-only
/* The cipher modes that have no tag. */

#include <crypto/arc4.h>
#include <linux/kernel.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>

#include "algorithm.h"
#include "base/settings.h"
#include "cipher.h"
#include "key/access.h"
#include "key/key.h"
#include "ops.h"

static int block_start(struct ncr_cipher *cipher, struct ncr_session *session,
		       struct ncr_request *req)
{
	struct ncr_bytes iv = ncr_attr_bytes(&req->attrs, NCR_ATTR_IV);
	int err = ncr_cipher_attach(cipher, session);
	unsigned int size;

	if (err)
		return err;
	size = crypto_skcipher_ivsize(crypto_skcipher_reqtfm(cipher->request));
	if (iv.len != size)
		return ncr_fail(req, -EINVAL, "the IV must have %u bytes, not %zu", size, iv.len);
	memcpy(cipher->iv, iv.data, size);
	return 0;
}

const struct ncr_mode ncr_block_mode = {
	.start = block_start,
	.crypt = ncr_cipher_run,
};

const struct ncr_mode ncr_padded_mode = {
	.padded = true,
	.start = block_start,
	.crypt = ncr_cipher_run,
};

/* The bytes that a counter in the IV's low @bits covers before it wraps, or U64_MAX. */
static u64 counter_budget(const u8 *iv, unsigned int size, unsigned int bits)
{
	u64 steps = 0;

	/* The counter's complement is the number of steps to its highest value. */
	while (bits--) {
		steps = steps << 1 | (~iv[size - 1 - bits / 8] >> bits % 8 & 1);
		if (steps >= U64_MAX / NCR_MAX_BLOCK_SIZE)
			return U64_MAX;
	}
	return (steps + 1) * size;
}

static int ctr_start(struct ncr_cipher *cipher, struct ncr_session *session,
		     struct ncr_request *req)
{
	u32 bits = ncr_attr_u32(&req->attrs, NCR_ATTR_COUNTER_BITS, 0);
	int err = block_start(cipher, session, req);

	if (err || !(req->attrs.present & ATTR(COUNTER_BITS)))
		return err;
	if (!bits || bits > 8 * cipher->block_size)
		return ncr_fail(req, -EINVAL, "the counter must have 1 to %u bits",
				8 * cipher->block_size);
	cipher->budget = counter_budget(cipher->iv, cipher->block_size, bits);
	return 0;
}

const struct ncr_mode ncr_ctr_mode = {
	.stream = true,
	.start = ctr_start,
	.crypt = ncr_cipher_run,
};

static int rc4_start(struct ncr_cipher *cipher, struct ncr_session *session,
		     struct ncr_request *req)
{
	struct ncr_bytes key = ncr_key_bytes(session->key, NCR_ATTR_SECRET);

	if (!IS_ENABLED(CONFIG_CRYPTO_LIB_ARC4))
		return ncr_fail(req, -ENOPKG, "this kernel was built without RC4");
	cipher->block_size = 1;
	cipher->rc4 = kmalloc(sizeof(*cipher->rc4), GFP_KERNEL_ACCOUNT);
	return cipher->rc4 ? arc4_setkey(cipher->rc4, key.data, key.len) : -ENOMEM;
}

/* Debian's crypto API has no RC4. Its output is not direct, so @dst is one buffer of ours. */
static int rc4_crypt(struct ncr_cipher *cipher, struct scatterlist *src, struct scatterlist *dst,
		     size_t len)
{
	struct sg_mapping_iter in;
	u8 *out = sg_virt(dst);

	sg_miter_start(&in, src, sg_nents(src), SG_MITER_FROM_SG);
	for (; sg_miter_next(&in); out += in.length)
		arc4_crypt(cipher->rc4, out, in.addr, in.length);
	sg_miter_stop(&in);
	return 0;
}

const struct ncr_mode ncr_rc4_mode = {
	.stream = true,
	.start = rc4_start,
	.crypt = PTR_IF(IS_ENABLED(CONFIG_CRYPTO_LIB_ARC4), rc4_crypt),
};

static int null_start(struct ncr_cipher *cipher, struct ncr_session *session,
		      struct ncr_request *req)
{
	cipher->block_size = 1;
	return ncr_settings_check_legacy(req, session->alg->name);
}

/* The data comes here as it would to AES, so that only the arithmetic is left out. */
static int null_crypt(struct ncr_cipher *cipher, struct scatterlist *src, struct scatterlist *dst,
		      size_t len)
{
	struct sg_mapping_iter out;
	size_t done = 0;

	if (src == dst)
		return 0;
	sg_miter_start(&out, dst, sg_nents(dst), SG_MITER_TO_SG);
	while (sg_miter_next(&out))
		done += sg_pcopy_to_buffer(src, sg_nents(src), out.addr, out.length, done);
	sg_miter_stop(&out);
	return 0;
}

const struct ncr_mode ncr_null_mode = {
	.stream = true,
	.start = null_start,
	.crypt = null_crypt,
};
