// SPDX-License-Identifier: GPL-2.0-only
/* The AES key wraps of RFC 3394 and RFC 5649. */

#include <crypto/aes.h>
#include <crypto/skcipher.h>
#include <crypto/utils.h>
#include <linux/slab.h>
#include <linux/unaligned.h>

#include "base/constant_time.h"
#include "calls/wrap.h"
#include "key/key.h"

#define HALF		(AES_BLOCK_SIZE / 2)
#define ROUNDS		6
#define KW_CHECK	0xa6a6a6a6a6a6a6a6ULL
#define KWP_CHECK	0xa65959a6U

static_assert(NCR_WRAP_ALIGN == HALF);

struct engine {
	struct skcipher_request *request;
	struct crypto_wait wait;
	struct scatterlist sg;
	bool decrypt;
	u8 block[AES_BLOCK_SIZE];
};

/* Puts the check value and one other half-block through AES. */
static int step(struct engine *engine, u8 *check, u8 *half)
{
	struct skcipher_request *request = engine->request;
	int err;

	memcpy(engine->block, check, HALF);
	memcpy(engine->block + HALF, half, HALF);
	skcipher_request_set_crypt(request, &engine->sg, &engine->sg, AES_BLOCK_SIZE, NULL);
	err = crypto_wait_req(engine->decrypt ? crypto_skcipher_decrypt(request) :
						crypto_skcipher_encrypt(request), &engine->wait);
	memcpy(check, engine->block, HALF);
	memcpy(half, engine->block + HALF, HALF);
	return err;
}

static void mix_counter(u8 *check, u64 counter)
{
	put_unaligned_be64(get_unaligned_be64(check) ^ counter, check);
}

/* @data is the check value and @count half-blocks. A lone half-block takes a single step. */
static int run(struct engine *engine, u8 *data, size_t count)
{
	size_t steps = ROUNDS * count, i;
	int err = 0;

	if (count == 1)
		return step(engine, data, data + HALF);

	for (i = 0; i < steps && !err; i++) {
		size_t t = engine->decrypt ? steps - i : i + 1;

		if (engine->decrypt)
			mix_counter(data, t);
		err = step(engine, data, data + HALF * (1 + (t - 1) % count));
		if (!engine->decrypt)
			mix_counter(data, t);
	}
	return err;
}

static struct crypto_skcipher *cipher_of(struct ncr_key *kek)
{
	return ncr_tfm_skcipher(&kek->tfms, "ecb(aes)", ncr_key_bytes(kek, NCR_ATTR_SECRET));
}

/* @tfm may be an ERR_PTR(). */
static int transform(struct crypto_skcipher *tfm, u8 *data, size_t len, bool decrypt)
{
	struct engine *engine;
	int err = -ENOMEM;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	engine = kzalloc(sizeof(*engine), GFP_KERNEL);
	if (!engine)
		return err;

	engine->request = skcipher_request_alloc(tfm, GFP_KERNEL);
	if (engine->request) {
		engine->decrypt = decrypt;
		crypto_init_wait(&engine->wait);
		sg_init_one(&engine->sg, engine->block, sizeof(engine->block));
		skcipher_request_set_callback(engine->request,
					      CRYPTO_TFM_REQ_MAY_SLEEP | CRYPTO_TFM_REQ_MAY_BACKLOG,
					      crypto_req_done, &engine->wait);
		err = run(engine, data, len / HALF - 1);
	}
	skcipher_request_free(engine->request);
	kfree_sensitive(engine);
	return err;
}

static int encrypt(struct crypto_skcipher *tfm, u64 check, u8 *data, size_t len)
{
	put_unaligned_be64(check, data);
	return transform(tfm, data, len, false);
}

int ncr_kw_encrypt(struct crypto_skcipher *tfm, u8 *data, size_t len)
{
	return encrypt(tfm, KW_CHECK, data, len);
}

int ncr_kw_decrypt(struct crypto_skcipher *tfm, u8 *data, size_t len)
{
	return transform(tfm, data, len, true) ?:
	       (get_unaligned_be64(data) == KW_CHECK ? 0 : -EBADMSG);
}

static int wrap(struct ncr_key *kek, u64 check, struct ncr_bytes payload, struct ncr_stream *out)
{
	u8 *data = ncr_stream_extend(out, HALF + payload.len);

	if (!data)
		return -E2BIG;
	memcpy(data + HALF, payload.data, payload.len);
	return encrypt(cipher_of(kek), check, data, HALF + payload.len);
}

static int kw_wrap(struct ncr_request *req, struct ncr_key *kek, struct ncr_bytes payload,
		   struct ncr_stream *out)
{
	return wrap(kek, KW_CHECK, payload, out);
}

static int kwp_wrap(struct ncr_request *req, struct ncr_key *kek, struct ncr_bytes payload,
		    struct ncr_stream *out)
{
	return wrap(kek, (u64)KWP_CHECK << 32 | payload.len, payload, out);
}

static int kw_unwrap(struct ncr_request *req, struct ncr_key *kek, u8 *data, size_t len,
		     struct ncr_bytes *payload)
{
	if (len % HALF || len < 3 * HALF)
		return -EBADMSG;
	*payload = (struct ncr_bytes){ data + HALF, len - HALF };
	return ncr_kw_decrypt(cipher_of(kek), data, len);
}

static int kwp_unwrap(struct ncr_request *req, struct ncr_key *kek, u8 *data, size_t len,
		      struct ncr_bytes *payload)
{
	u32 good, stated, padding, i;
	int err;

	if (len % HALF || len < 2 * HALF)
		return -EBADMSG;
	err = transform(cipher_of(kek), data, len, true);
	if (err)
		return err;

	stated = get_unaligned_be32(data + sizeof(u32));
	padding = len - HALF - stated;
	good = ct_equal(get_unaligned_be32(data), KWP_CHECK) & ct_less(padding, HALF);
	for (i = 0; i < HALF; i++)
		good &= ~ct_less(i, padding) | ct_equal(data[len - 1 - i], 0);

	*payload = (struct ncr_bytes){ data + HALF, stated };
	return good ? 0 : -EBADMSG;
}

const struct ncr_wrapper ncr_kw_wrapper = { .wrap = kw_wrap, .unwrap = kw_unwrap };
const struct ncr_wrapper ncr_kwp_wrapper = { .wrap = kwp_wrap, .unwrap = kwp_unwrap };
