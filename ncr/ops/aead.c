// SPDX-License-Identifier: GPL-2.0-only
/* Authenticated encryption, which streams, and decryption, which cannot. */

#include <crypto/utils.h>
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "aead.h"
#include "algorithm.h"
#include "base/pages.h"
#include "base/settings.h"
#include "ops.h"

#define MIN_TAG_LEN	12
#define MAC_BLOCK_SIZE	16

static_assert(offsetof(struct ncr_aead, cipher) == 0);

static int absorb_list(void *state, struct scatterlist *sg, size_t len)
{
	struct ncr_aead *aead = state;

	return aead->cipher.mode->absorb(&aead->cipher, sg, len);
}

/* @data is from kmalloc(). */
int ncr_aead_absorb(struct ncr_aead *aead, const void *data, size_t len)
{
	struct scatterlist sg;

	if (!len)
		return 0;
	sg_init_one(&sg, data, len);
	return absorb_list(aead, &sg, len);
}

/* Follows @len bytes with zeros, up to a whole block. */
int ncr_aead_pad(struct ncr_aead *aead, u64 len)
{
	memset(aead->scratch, 0, MAC_BLOCK_SIZE);
	return ncr_aead_absorb(aead, aead->scratch, -len % MAC_BLOCK_SIZE);
}

static int aead_start(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_aead *aead = ncr_session_state(session);
	int err = aead->cipher.mode->start(&aead->cipher, session, req);

	if (err || (req->call.flags & NCR_CALL_MEASURE))
		return err;
	aead->cipher.tap = absorb_list;
	return ncr_pages_read(aead->aad, absorb_list, aead) ?: ncr_aead_pad(aead, aead->aad.len);
}

static int aead_init(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_aead *aead = ncr_session_state(session);
	const struct ncr_mode *mode = session->alg->mode;
	int err;

	aead->tag_len = ncr_attr_u32(&req->attrs, NCR_ATTR_TAG_LEN, NCR_AEAD_TAG_SIZE);
	if (aead->tag_len < MIN_TAG_LEN || aead->tag_len > NCR_AEAD_TAG_SIZE)
		return ncr_fail(req, -EINVAL, "the tag must have %u to %u bytes", MIN_TAG_LEN,
				NCR_AEAD_TAG_SIZE);

	err = ncr_request_span(req, NCR_ATTR_AAD, &aead->aad) ?: ncr_cipher_prepare(session, req);
	if (err)
		return err;
	aead->whole = session->once && mode->whole && mode->takes_whole(aead, req);
	return aead->whole ? 0 : aead_start(session, req);
}

static size_t input_limit(void)
{
	return READ_ONCE(ncr_settings.max_input) + NCR_AEAD_TAG_SIZE;
}

static ssize_t aead_measure(struct ncr_session *session, struct ncr_request *req, bool final)
{
	struct ncr_aead *aead = ncr_session_state(session);
	size_t total = session->held.len + req->in.len;
	int err;

	if (session->op == NCR_OP_ENCRYPT)
		return ncr_cipher_check_input(&aead->cipher, req) ?:
		       req->in.len + (final ? aead->tag_len : 0);

	err = ncr_held_check_limit(&session->held, req, input_limit());
	if (err || !final)
		return err;
	if (total < aead->tag_len)
		return ncr_fail(req, -EMSGSIZE, "the ciphertext is shorter than its tag");
	return total - aead->tag_len;
}

static int aead_update(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_aead *aead = ncr_session_state(session);

	if (aead->whole)
		return 0;
	if (session->op == NCR_OP_DECRYPT)
		return ncr_held_append(&session->held, req, input_limit());
	aead->text_len += req->in.len;
	return ncr_cipher_update(session, req);
}

static int compute_tag(struct ncr_aead *aead)
{
	return ncr_aead_pad(aead, aead->text_len) ?: aead->cipher.mode->tag(&aead->cipher);
}

/* Hands the held text to @sink. Memory from vmalloc() starts on a page, so no piece spans two. */
static int walk_text(struct ncr_aead *aead, u8 *text, ncr_sink_fn sink)
{
	struct scatterlist sg;
	size_t done, len;
	int err = 0;

	for (done = 0; done < aead->text_len && !err; done += len, text += len) {
		len = min_t(size_t, aead->text_len - done, PAGE_SIZE);
		sg_init_table(&sg, 1);
		if (is_vmalloc_addr(text))
			sg_set_page(&sg, vmalloc_to_page(text), len, 0);
		else
			sg_set_buf(&sg, text, len);
		err = sink(aead, &sg, len) ?: ncr_pages_yield();
	}
	return err;
}

static int decrypt_list(void *state, struct scatterlist *sg, size_t len)
{
	struct ncr_aead *aead = state;

	return aead->cipher.mode->crypt(&aead->cipher, sg, sg, len);
}

static int decrypt_held(struct ncr_aead *aead, struct ncr_held *held, struct ncr_request *req)
{
	int err;

	aead->text_len = held->len - aead->tag_len;
	err = walk_text(aead, held->data, absorb_list) ?: compute_tag(aead);
	if (err)
		return err;
	if (crypto_memneq(aead->tag, held->data + aead->text_len, aead->tag_len))
		return -EBADMSG;
	return walk_text(aead, held->data, decrypt_list) ?:
	       ncr_request_write(req, held->data, aead->text_len);
}

static int end_stream(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_aead *aead = ncr_session_state(session);

	if (session->op == NCR_OP_DECRYPT)
		return decrypt_held(aead, &session->held, req);
	return compute_tag(aead) ?: ncr_request_write(req, aead->tag, aead->tag_len);
}

static int crypt_whole(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_aead *aead = ncr_session_state(session);
	int err = aead->cipher.mode->whole(session, req);

	if (err != -EAGAIN)
		return err;
	aead->whole = false;
	return aead_start(session, req) ?: aead_update(session, req) ?: end_stream(session, req);
}

static int aead_final(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_aead *aead = ncr_session_state(session);
	int err = aead->whole ? crypt_whole(session, req) : end_stream(session, req);

	if (err == -EBADMSG)
		return ncr_fail(req, err, "the tag is bad: wrong key, or damaged data");
	return err;
}

static void aead_release(struct ncr_session *session)
{
	struct ncr_aead *aead = ncr_session_state(session);

	ncr_ghash_release(&aead->ghash);
	ncr_cipher_release(session);
}

const struct ncr_method ncr_aead_method = {
	.operations = NCR_OPS_CRYPT,
	.state_size = sizeof(struct ncr_aead),
	.init = aead_init,
	.measure = aead_measure,
	.update = aead_update,
	.final = aead_final,
	.release = aead_release,
};
