// SPDX-License-Identifier: GPL-2.0-only
/* AES-GCM for a message that comes in one call: the kernel's own, which makes one pass over it. */

#include <crypto/aead.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "aead.h"
#include "base/pages.h"
#include "base/wipe.h"
#include "key/key.h"

/* Bounds what is pinned at once, and the time between two looks for a fatal signal. */
#define MAX_TEXT	SZ_1M
#define MAX_AAD		NCR_COPY_SIZE

/* A list has the associated data, then the text, and then room for the tag. */
#define OTHER_ENTRIES	2

struct message {
	struct ncr_session *session;
	struct ncr_aead *aead;
	struct crypto_aead *tfm;
	const u8 *nonce;
	const u8 *aad;
};

/* The caller's input or output, pinned. */
struct text {
	struct page **pages;
	unsigned int count;
	struct scatterlist *list;
};

bool ncr_gcm_takes_whole(const struct ncr_aead *aead, const struct ncr_request *req)
{
	return ncr_attr_bytes(&req->attrs, NCR_ATTR_IV).len == NCR_AEAD_NONCE_SIZE &&
	       aead->aad.len <= MAX_AAD && req->in.len <= MAX_TEXT &&
	       aead->tag_len == NCR_AEAD_TAG_SIZE;
}

/* Makes a list with @count entries for the text, and returns the first of those. */
static struct scatterlist *whole_frame(const struct message *msg, struct scatterlist *list,
				       unsigned int count)
{
	sg_init_table(list, !!msg->aad + count + 1);
	if (msg->aad)
		sg_set_buf(list++, msg->aad, msg->aead->aad.len);
	sg_set_buf(list + count, msg->aead->tag, NCR_AEAD_TAG_SIZE);
	return list;
}

static int whole_run(const struct message *msg, struct scatterlist *src, struct scatterlist *dst,
		     size_t len)
{
	struct aead_request *request = aead_request_alloc(msg->tfm, GFP_KERNEL_ACCOUNT);
	struct ncr_cipher *cipher = &msg->aead->cipher;
	int err;

	if (!request)
		return -ENOMEM;
	/* Not before: a stream that starts after -EAGAIN needs an IV of zeros. */
	memcpy(cipher->iv, msg->nonce, NCR_AEAD_NONCE_SIZE);
	aead_request_set_callback(request, CRYPTO_TFM_REQ_MAY_SLEEP | CRYPTO_TFM_REQ_MAY_BACKLOG,
				  crypto_req_done, &cipher->wait);
	aead_request_set_ad(request, msg->aead->aad.len);
	aead_request_set_crypt(request, src, dst, len, cipher->iv);
	err = ncr_cipher_wait(cipher, cipher->decrypt ? crypto_aead_decrypt(request) :
							crypto_aead_encrypt(request));
	aead_request_free(request);
	return err;
}

/* No plaintext leaves our copy before the tag has been checked. */
static int crypt_copy(const struct message *msg, struct ncr_request *req)
{
	struct ncr_held *held = &msg->session->held;
	struct scatterlist list[1 + OTHER_ENTRIES];
	bool decrypt = msg->aead->cipher.decrypt;
	int err = ncr_held_append(held, req, req->in.len);

	if (err || is_vmalloc_addr(held->data))
		return err ?: -EAGAIN;
	if (held->len)
		sg_set_buf(whole_frame(msg, list, 1), held->data, held->len);
	else
		whole_frame(msg, list, 0);
	return whole_run(msg, list, list, held->len) ?:
	       ncr_request_write(req, held->data, held->len - (decrypt ? NCR_AEAD_TAG_SIZE : 0));
}

static bool whole_pin(const struct message *msg, struct text *text, const void __user *addr,
		      size_t len, bool write)
{
	unsigned int count = ncr_pages_count(addr, len);
	size_t list_size = (count + OTHER_ENTRIES) * sizeof(*text->list);

	text->list = kmalloc(list_size + count * sizeof(*text->pages), GFP_KERNEL_ACCOUNT);
	if (!text->list)
		return false;
	text->pages = (void *)text->list + list_size;
	if (ncr_pages_pin(text->pages, whole_frame(msg, text->list, count), addr, len, write))
		text->count = count;
	return text->count;
}

static void whole_unpin(struct text *text, bool write)
{
	unpin_user_pages_dirty_lock(text->pages, text->count, write);
	kfree(text->list);
}

/*
 * The driver hashes the ciphertext where the caller can change it. That yields the
 * tag of another ciphertext under this IV, which the caller could ask for anyway.
 */
static int encrypt_pinned(const struct message *msg, struct ncr_request *req)
{
	const u8 __user *from = req->in.addr, *to = req->out.addr;
	struct text in = {}, out = {};
	size_t len = req->in.len;
	int err = -EAGAIN;

	if (to < from && from < to + len)
		return err;
	if (whole_pin(msg, &out, to, len, true) &&
	    (from == to || whole_pin(msg, &in, from, len, false)))
		err = whole_run(msg, in.list ?: out.list, out.list, len);
	whole_unpin(&in, false);
	whole_unpin(&out, true);
	if (!err) {
		ncr_span_advance(&req->out, len);
		req->written += len;
	}
	return err;
}

int ncr_gcm_whole(struct ncr_session *session, struct ncr_request *req)
{
	u8 *aad __free(wipe) = NULL;
	struct ncr_bytes secret = ncr_key_bytes(session->key, NCR_ATTR_SECRET);
	struct ncr_aead *aead = ncr_session_state(session);
	struct message msg = { session, aead };

	msg.nonce = ncr_attr_bytes(&req->attrs, NCR_ATTR_IV).data;
	msg.tfm = ncr_tfm_aead(&session->key->tfms, "gcm(aes)", secret);
	if (IS_ERR(msg.tfm))
		return PTR_ERR(msg.tfm);
	if (aead->aad.len) {
		aad = kmalloc(aead->aad.len, GFP_KERNEL_ACCOUNT);
		if (!aad)
			return -ENOMEM;
		if (copy_from_user(aad, aead->aad.addr, aead->aad.len))
			return -EFAULT;
		msg.aad = aad;
	}

	if (aead->cipher.decrypt)
		return crypt_copy(&msg, req);
	return (req->in.len > NCR_COPY_SIZE ? encrypt_pinned(&msg, req) : crypt_copy(&msg, req)) ?:
	       ncr_request_write(req, aead->tag, NCR_AEAD_TAG_SIZE);
}
