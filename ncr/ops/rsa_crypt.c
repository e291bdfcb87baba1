// SPDX-License-Identifier: GPL-2.0-only
/* RSA encryption, whatever the padding. */

#include <linux/slab.h>

#include "algorithm.h"
#include "backend/backend.h"
#include "gate/gate.h"
#include "key/key.h"
#include "method.h"
#include "ops.h"
#include "rsa_crypt.h"

int ncr_rsa_crypt_setup(struct ncr_rsa_crypt *crypt, struct ncr_request *req,
			const struct ncr_rsa_padding *padding, struct ncr_key *key)
{
	crypt->padding = padding;
	crypt->key = key;
	crypt->size = ncr_key_size(key);
	return padding->setup(crypt, req);
}

/* @message has at most max_len bytes. Here and below, @block is as wide as the modulus. */
int ncr_rsa_encrypt(const struct ncr_rsa_crypt *crypt, struct ncr_bytes message, u8 *block)
{
	return crypt->padding->encode(crypt, message, block) ?:
	       ncr_rsa_public(crypt->key->rsa, block, block);
}

/* Returns the length of the message, which ends where @block does, or -EBADMSG. */
ssize_t ncr_rsa_decrypt(const struct ncr_rsa_crypt *crypt, const u8 *ciphertext, u8 *block)
{
	struct ncr_rsa_crypt inside = *crypt;
	ssize_t len;

	inside.key = ncr_gate_enter(crypt->key);
	if (IS_ERR(inside.key))
		return PTR_ERR(inside.key);
	len = ncr_rsa_private(inside.key->rsa, ciphertext, block) ?:
	      crypt->padding->decode(&inside, ciphertext, block);
	ncr_gate_leave(crypt->key);
	return len == -EDOM ? -EBADMSG : len;
}

static int rsa_crypt_init(struct ncr_session *session, struct ncr_request *req)
{
	return ncr_rsa_crypt_setup(ncr_session_state(session), req, session->alg->padding,
				   session->key);
}

static ssize_t rsa_crypt_measure(struct ncr_session *session, struct ncr_request *req, bool final)
{
	struct ncr_rsa_crypt *crypt = ncr_session_state(session);
	size_t total = session->held.len + req->in.len;

	if (session->op == NCR_OP_ENCRYPT) {
		if (total > crypt->max_len)
			return ncr_fail(req, -EMSGSIZE, "this key encrypts at most %zu bytes",
					crypt->max_len);
		return final ? crypt->size : 0;
	}
	if (total > crypt->size || (final && total < crypt->size))
		return ncr_fail(req, -EMSGSIZE, "a ciphertext for this key has %zu bytes",
				crypt->size);
	return final ? crypt->max_len : 0;
}

static int rsa_crypt_update(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_rsa_crypt *crypt = ncr_session_state(session);

	return ncr_held_append(&session->held, req, crypt->size);
}

static int rsa_crypt_final(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_bytes input = { session->held.data, session->held.len };
	struct ncr_rsa_crypt *crypt = ncr_session_state(session);
	u8 *block = kmalloc(crypt->size, GFP_KERNEL);
	ssize_t len;
	int err;

	if (!block)
		return -ENOMEM;
	req->wipe_stack = true;

	if (session->op == NCR_OP_ENCRYPT)
		len = ncr_rsa_encrypt(crypt, input, block) ?: crypt->size;
	else
		len = ncr_rsa_decrypt(crypt, input.data, block);
	err = len < 0 ? ncr_gate_explain(req, len) :
			ncr_request_write(req, block + crypt->size - len, len);

	kfree_sensitive(block);
	return err == -EBADMSG ? ncr_fail(req, err, "wrong key, or damaged ciphertext") : err;
}

const struct ncr_method ncr_rsa_crypt_method = {
	.operations = NCR_OPS_CRYPT,
	.state_size = sizeof(struct ncr_rsa_crypt),
	.init = rsa_crypt_init,
	.measure = rsa_crypt_measure,
	.update = rsa_crypt_update,
	.final = rsa_crypt_final,
};
