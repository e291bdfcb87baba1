// SPDX-License-Identifier: GPL-2.0-only
/* RFC 3394's key wrap. */

#include <crypto/aes.h>
#include <crypto/skcipher.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>
#include <linux/unaligned.h>

#include "keywrap.h"

#define HALF		(AES_BLOCK_SIZE / 2)
#define ROUNDS		6

static_assert(NCR_WRAP_ALIGN == HALF);

struct engine {
	struct skcipher_request *request;
	struct crypto_wait wait;
	struct scatterlist sg;
	bool decrypt;
	u8 block[AES_BLOCK_SIZE];
};

/* Puts the check value and one other half-block through AES. */
static int kw_step(struct engine *engine, u8 *check, u8 *half)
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
static int kw_rounds(struct engine *engine, u8 *data, size_t count)
{
	size_t steps = ROUNDS * count, i;
	int err = 0;

	if (count == 1)
		return kw_step(engine, data, data + HALF);

	for (i = 0; i < steps && !err; i++) {
		size_t t = engine->decrypt ? steps - i : i + 1;

		if (engine->decrypt)
			mix_counter(data, t);
		err = kw_step(engine, data, data + HALF * (1 + (t - 1) % count));
		if (!engine->decrypt)
			mix_counter(data, t);
	}
	return err;
}

/* @tfm may be an ERR_PTR(). */
static int kw_transform(struct crypto_skcipher *tfm, u8 *data, size_t len, bool decrypt)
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
		err = kw_rounds(engine, data, len / HALF - 1);
	}
	skcipher_request_free(engine->request);
	kfree_sensitive(engine);
	return err;
}

int ncr_kw_wrap(struct crypto_skcipher *tfm, u64 check, u8 *data, size_t len)
{
	put_unaligned_be64(check, data);
	return kw_transform(tfm, data, len, false);
}

int ncr_kw_unwrap(struct crypto_skcipher *tfm, u8 *data, size_t len)
{
	return kw_transform(tfm, data, len, true);
}

int ncr_kw_encrypt(struct crypto_skcipher *tfm, u8 *data, size_t len)
{
	return ncr_kw_wrap(tfm, NCR_KW_CHECK, data, len);
}

int ncr_kw_decrypt(struct crypto_skcipher *tfm, u8 *data, size_t len)
{
	return ncr_kw_unwrap(tfm, data, len) ?:
	       (get_unaligned_be64(data) == NCR_KW_CHECK ? 0 : -EBADMSG);
}
