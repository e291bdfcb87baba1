// SPDX-License-Identifier: GPL-2.0-only
/* Streaming the caller's data through a cipher, in pieces of any size. */

#include <crypto/utils.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "algorithm.h"
#include "base/constant_time.h"
#include "base/pages.h"
#include "base/wipe.h"
#include "cipher.h"
#include "key/access.h"
#include "key/key.h"
#include "ops.h"

/* Gives the cipher a request on the key's transform for this algorithm. */
int ncr_cipher_attach(struct ncr_cipher *cipher, struct ncr_session *session)
{
	struct ncr_key *key = session->key;
	struct crypto_skcipher *tfm;

	tfm = ncr_tfm_skcipher(&key->tfms, session->alg->driver,
			       ncr_key_bytes(key, NCR_ATTR_SECRET));
	if (IS_ERR(tfm))
		return PTR_ERR(tfm);

	cipher->block_size = crypto_skcipher_chunksize(tfm);
	if (WARN_ON_ONCE(cipher->block_size > NCR_MAX_BLOCK_SIZE ||
			 crypto_skcipher_ivsize(tfm) > NCR_MAX_IV_SIZE))
		return -ENOPKG;

	cipher->request = skcipher_request_alloc(tfm, GFP_KERNEL_ACCOUNT);
	if (!cipher->request)
		return -ENOMEM;
	skcipher_request_set_callback(cipher->request,
				      CRYPTO_TFM_REQ_MAY_SLEEP | CRYPTO_TFM_REQ_MAY_BACKLOG,
				      crypto_req_done, &cipher->wait);
	return 0;
}

/* To us -EAGAIN means that nothing was done and another way is safe, so no driver may say it. */
int ncr_cipher_wait(struct ncr_cipher *cipher, int started)
{
	int err = crypto_wait_req(started, &cipher->wait);

	return err == -EAGAIN ? -ENOMEM : err;
}

int ncr_cipher_run(struct ncr_cipher *cipher, struct scatterlist *src, struct scatterlist *dst,
		   size_t len)
{
	struct skcipher_request *request = cipher->request;

	skcipher_request_set_crypt(request, src, dst, len, cipher->iv);
	return ncr_cipher_wait(cipher, cipher->decrypt ? crypto_skcipher_decrypt(request) :
							 crypto_skcipher_encrypt(request));
}

/* @data is from kmalloc(). */
int ncr_cipher_in_place(struct ncr_cipher *cipher, void *data, size_t len)
{
	struct scatterlist sg;

	if (!len)
		return 0;
	sg_init_one(&sg, data, len);
	return cipher->mode->crypt(cipher, &sg, &sg, len);
}

/* A key that lacks one direction must not get it by way of the other. */
static int check_direction(const struct ncr_cipher *cipher, struct ncr_request *req, u32 flags)
{
	if (!(flags & NCR_KEY_DECRYPT))
		return ncr_access_one_way(req, NCR_KEY_ENCRYPT);
	if (!(flags & NCR_KEY_ENCRYPT) && cipher->mode->stream && !cipher->mode->tag)
		return ncr_access_one_way(req, NCR_KEY_DECRYPT);
	return 0;
}

/* The session's state starts with a struct ncr_cipher. */
int ncr_cipher_prepare(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_cipher *cipher = ncr_session_state(session);

	cipher->mode = session->alg->mode;
	cipher->decrypt = session->op == NCR_OP_DECRYPT;
	cipher->direct = session->key->type->direct_output;
	cipher->budget = U64_MAX;
	crypto_init_wait(&cipher->wait);
	return check_direction(cipher, req, session->key->policy.flags);
}

static int cipher_init(struct ncr_session *session, struct ncr_request *req)
{
	return ncr_cipher_prepare(session, req) ?:
	       session->alg->mode->start(ncr_session_state(session), session, req);
}

void ncr_cipher_release(struct ncr_session *session)
{
	struct ncr_cipher *cipher = ncr_session_state(session);

	skcipher_request_free(cipher->request);
	kfree_sensitive(cipher->rc4);
}

/* Padded decryption cannot know that a block is not the last until more comes. */
static bool holds_back(const struct ncr_cipher *cipher)
{
	return cipher->mode->padded && cipher->decrypt;
}

static size_t whole_blocks(const struct ncr_cipher *cipher, size_t len, bool hold_back)
{
	return len ? round_down(len - hold_back, (size_t)cipher->block_size) : 0;
}

/* There is room for the carry before @data. Returns the output's length, and moves @data to it. */
static ssize_t crypt_blocks(struct ncr_cipher *cipher, u8 **data, size_t len, bool hold_back)
{
	size_t total = cipher->carried + len, ready = whole_blocks(cipher, total, hold_back);

	*data -= cipher->carried;
	memcpy(*data, cipher->carry, cipher->carried);
	cipher->carried = total - ready;
	memcpy(cipher->carry, *data + ready, cipher->carried);
	return ncr_cipher_in_place(cipher, *data, ready) ?: ready;
}

/* Zeros follow @data up to a block's end. Encrypting them gives the next call's keystream. */
static ssize_t crypt_stream(struct ncr_cipher *cipher, u8 *data, size_t len)
{
	size_t head = min_t(size_t, len, cipher->carried), rest = len - head;
	size_t rounded = round_up(rest, cipher->block_size);
	int err;

	crypto_xor(data, cipher->carry, head);
	cipher->carried -= head;
	memmove(cipher->carry, cipher->carry + head, cipher->carried);
	if (!rest)
		return len;

	err = ncr_cipher_in_place(cipher, data + head, rounded);
	cipher->carried = rounded - rest;
	memcpy(cipher->carry, data + len, cipher->carried);
	return err ?: len;
}

static int emit_output(struct ncr_cipher *cipher, struct ncr_request *req, u8 *data, size_t len)
{
	struct scatterlist sg;

	sg_init_one(&sg, data, len);
	return (cipher->tap ? cipher->tap(cipher, &sg, len) : 0) ?:
	       ncr_request_write(req, data, len);
}

/* Exact, since one byte over a power of two doubles what is zeroed and wiped. */
static size_t copy_size(const struct ncr_cipher *cipher, size_t len)
{
	size_t head = min_t(size_t, len, cipher->carried);

	if (cipher->mode->stream)
		return head + round_up(len - head, cipher->block_size);
	return cipher->carried + len;
}

static int crypt_copy(struct ncr_cipher *cipher, struct ncr_request *req, size_t len,
		      bool hold_back)
{
	u8 *buffer = kzalloc(copy_size(cipher, len), GFP_KERNEL_ACCOUNT);
	ssize_t result;
	u8 *data;

	if (!buffer)
		return -ENOMEM;
	data = buffer + (cipher->mode->stream ? 0 : cipher->carried);
	if (copy_from_user(data, req->in.addr, len))
		result = -EFAULT;
	else if (cipher->mode->stream)
		result = crypt_stream(cipher, data, len);
	else
		result = crypt_blocks(cipher, &data, len, hold_back);

	if (result > 0)
		result = emit_output(cipher, req, data, result);
	ncr_span_advance(&req->in, len);
	kfree_sensitive(buffer);
	return result;
}

/* Returns -EAGAIN, having done nothing, if the memory cannot be pinned. */
static noinline_for_stack int crypt_pinned(struct ncr_cipher *cipher, struct ncr_request *req,
					   size_t len)
{
	bool in_place = req->in.addr == req->out.addr;
	struct ncr_window in, out;
	int err = -EAGAIN;

	if (!ncr_window_pin(&out, req->out.addr, len, true))
		return err;
	if (!in_place && !ncr_window_pin(&in, req->in.addr, len, false))
		goto unpin_out;

	err = cipher->mode->crypt(cipher, in_place ? out.sg : in.sg, out.sg, len);
	if (!err && cipher->tap)
		err = cipher->tap(cipher, out.sg, len);
	ncr_span_advance(&req->in, len);
	ncr_span_advance(&req->out, len);
	req->written += len;

	if (!in_place)
		ncr_window_unpin(&in);
unpin_out:
	ncr_window_unpin(&out);
	return err;
}

/* Likewise, for a cipher that must not be watched while it writes. */
static noinline_for_stack int crypt_from_pinned(struct ncr_cipher *cipher, struct ncr_request *req,
						size_t len)
{
	u8 *buffer __free(wipe) = kmalloc(len, GFP_KERNEL_ACCOUNT);
	struct scatterlist out;
	struct ncr_window in;
	int err;

	if (!buffer || !ncr_window_pin(&in, req->in.addr, len, false))
		return -EAGAIN;
	sg_init_one(&out, buffer, len);
	err = cipher->mode->crypt(cipher, in.sg, &out, len);
	ncr_window_unpin(&in);
	ncr_span_advance(&req->in, len);
	return err ?: emit_output(cipher, req, buffer, len);
}

/* One step of a large input: up to a block boundary through a copy, and from there without. */
static int crypt_large(struct ncr_cipher *cipher, struct ncr_request *req)
{
	size_t len = whole_blocks(cipher, req->in.len, holds_back(cipher));
	int err;

	if (cipher->carried) {
		len = cipher->mode->stream ? cipher->carried : cipher->block_size - cipher->carried;
		return crypt_copy(cipher, req, len, false);
	}
	len = min_t(size_t, len, NCR_WINDOW_SIZE);
	err = cipher->direct ? crypt_pinned(cipher, req, len) : crypt_from_pinned(cipher, req, len);
	return err == -EAGAIN ? crypt_copy(cipher, req, NCR_COPY_SIZE, false) : err;
}

static bool starts_within(const u8 __user *addr, struct ncr_span span)
{
	return addr >= span.addr && addr < span.addr + span.len;
}

/*
 * Copies of whole multiples of a block never write more than they have read, so
 * they suit any output that starts no later than the input. Pinned pages need
 * the two to be apart, or exactly in step.
 */
static bool may_pin(const struct ncr_cipher *cipher, const struct ncr_request *req)
{
	struct ncr_span written = { req->out.addr, req->in.len + cipher->block_size };

	if (req->in.addr == req->out.addr)
		return cipher->mode->stream || !cipher->carried;
	written.len = min(written.len, req->out.len);
	return !starts_within(req->in.addr, written);
}

int ncr_cipher_check_input(struct ncr_cipher *cipher, struct ncr_request *req)
{
	if (req->out.len && req->out.addr != req->in.addr && starts_within(req->out.addr, req->in))
		return ncr_fail(req, -EINVAL, "the output starts in the middle of the input");
	if (req->in.len > cipher->budget)
		return ncr_fail(req, -EMSGSIZE, "the counter would wrap within this message");
	return 0;
}

int ncr_cipher_update(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_cipher *cipher = ncr_session_state(session);
	bool pin = may_pin(cipher, req);
	int err = 0;

	cipher->budget -= req->in.len;
	while (req->in.len && !err) {
		if (pin && req->in.len > NCR_COPY_SIZE)
			err = crypt_large(cipher, req);
		else
			err = crypt_copy(cipher, req, min_t(size_t, req->in.len, NCR_COPY_SIZE),
					 holds_back(cipher));
		err = err ?: ncr_pages_yield();
	}
	return err;
}

static ssize_t cipher_measure(struct ncr_session *session, struct ncr_request *req, bool final)
{
	struct ncr_cipher *cipher = ncr_session_state(session);
	size_t total = cipher->carried + req->in.len;
	int err = ncr_cipher_check_input(cipher, req);

	if (err || cipher->mode->stream)
		return err ?: req->in.len;
	if (!final)
		return whole_blocks(cipher, total, holds_back(cipher));
	if (cipher->mode->padded && !cipher->decrypt)
		return whole_blocks(cipher, total, false) + cipher->block_size;
	if (total % cipher->block_size || (cipher->mode->padded && !total))
		return ncr_fail(req, -EMSGSIZE, "the input is not made of whole %u-byte blocks",
				cipher->block_size);
	return total - cipher->mode->padded;
}

/* The length of a block's PKCS#7 padding, or zero if that is malformed. */
static unsigned int padding_len(const u8 *block, unsigned int size)
{
	u32 len = block[size - 1], good = ~ct_less(size, len);
	unsigned int i;

	for (i = 0; i < size; i++)
		good &= ~ct_less(i, len) | ct_equal(block[size - 1 - i], len);
	return len & good;
}

static int cipher_final(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_cipher *cipher = ncr_session_state(session);
	unsigned int size = cipher->block_size, padding = size - cipher->carried;
	int err;

	if (!cipher->mode->padded)
		return 0;

	memset(cipher->carry + cipher->carried, padding, padding);
	err = ncr_cipher_in_place(cipher, cipher->carry, size);
	if (err || !cipher->decrypt)
		return err ?: ncr_request_write(req, cipher->carry, size);

	padding = padding_len(cipher->carry, size);
	if (!padding)
		return ncr_fail(req, -EBADMSG, "the padding is bad: wrong key, or damaged data");
	return ncr_request_write(req, cipher->carry, size - padding);
}

const struct ncr_method ncr_cipher_method = {
	.operations = NCR_OPS_CRYPT,
	.state_size = sizeof(struct ncr_cipher),
	.init = cipher_init,
	.measure = cipher_measure,
	.update = ncr_cipher_update,
	.final = cipher_final,
	.release = ncr_cipher_release,
};
