// SPDX-License-Identifier: GPL-2.0-only
/*
 * Wrapping with RSA-OAEP. A payload that does not fit one block follows it,
 * under RFC 5649, and the block carries the AES key for that.
 */

#include <crypto/aes.h>
#include <linux/random.h>

#include "base/wipe.h"
#include "key/key.h"
#include "ops.h"
#include "rsa_crypt.h"
#include "wrapper.h"

DEFINE_FREE(key, struct ncr_key *, ncr_key_put(_T))

/* It never gets a handle. */
static struct ncr_key *transport_key(struct ncr_request *req, struct ncr_bytes secret)
{
	struct ncr_policy policy = {};
	struct ncr_key *key;
	int err;

	if (aes_check_keylen(secret.len))
		return ERR_PTR(-EBADMSG);
	key = ncr_key_new(ncr_key_type_get(NCR_TYPE_AES), &policy, NCR_ORIGIN_GENERATED);
	if (!key)
		return ERR_PTR(-ENOMEM);
	err = ncr_key_set_secret(req, key, secret.data, secret.len);
	if (err) {
		ncr_key_put(key);
		return ERR_PTR(err);
	}
	return key;
}

/* The AES key is a payload of its own kind, or the block could be cut off and unwrapped alone. */
static int wrap_large(struct ncr_request *req, const struct ncr_rsa_crypt *crypt, u8 *block,
		      struct ncr_bytes payload, struct ncr_stream *out)
{
	const size_t len = struct_size_t(struct ncr_payload, body, AES_KEYSIZE_256);
	struct ncr_payload *transport __free(wipe) = kmalloc(len, GFP_KERNEL);
	struct ncr_key *key __free(key) = NULL;

	if (len > crypt->max_len)
		return ncr_fail(req, -EMEDIUMTYPE, "the key is too short to wrap with %s",
				crypt->hash->name);
	if (!transport)
		return -ENOMEM;
	ncr_payload_init(transport, NCR_PAYLOAD_TRANSPORT, AES_KEYSIZE_256);
	get_random_bytes(transport->body, AES_KEYSIZE_256);
	key = transport_key(req, (struct ncr_bytes){ transport->body, AES_KEYSIZE_256 });

	return PTR_ERR_OR_ZERO(key) ?:
	       ncr_rsa_encrypt(crypt, (struct ncr_bytes){ (u8 *)transport, len }, block) ?:
	       ncr_kwp_wrapper.wrap(req, key, payload, out);
}

static int oaep_wrap(struct ncr_request *req, struct ncr_key *kek, struct ncr_bytes payload,
		     struct ncr_stream *out)
{
	u8 *block = ncr_stream_extend(out, ncr_key_size(kek));
	struct ncr_rsa_crypt crypt;
	int err;

	err = ncr_rsa_crypt_setup(&crypt, req, &ncr_oaep_padding, kek);
	if (err)
		return err;
	if (payload.len <= crypt.max_len)
		return ncr_rsa_encrypt(&crypt, payload, block);
	if (!ncr_payload_is_native(payload))
		return ncr_fail(req, -EMSGSIZE, "this key wraps at most %zu bytes bare",
				crypt.max_len);
	return wrap_large(req, &crypt, block, payload, out);
}

static int oaep_unwrap(struct ncr_request *req, struct ncr_key *kek, u8 *data, size_t len,
		       struct ncr_bytes *payload)
{
	struct ncr_key *key __free(key) = NULL;
	struct ncr_rsa_crypt crypt;
	ssize_t found;
	int err;

	err = ncr_rsa_crypt_setup(&crypt, req, &ncr_oaep_padding, kek);
	if (err)
		return err;
	if (len < crypt.size)
		return -EBADMSG;

	/* OAEP has no use for the ciphertext once it is decrypted, so that can be in place. */
	found = ncr_rsa_decrypt(&crypt, data, data);
	if (found < 0)
		return found;
	*payload = (struct ncr_bytes){ data + crypt.size - found, found };
	if (len == crypt.size)
		return 0;

	err = ncr_payload_open(req, NCR_PAYLOAD_TRANSPORT, payload);
	if (err < 0)
		return err;
	key = transport_key(req, *payload);
	return PTR_ERR_OR_ZERO(key) ?:
	       ncr_kwp_wrapper.unwrap(req, key, data + crypt.size, len - crypt.size, payload);
}

const struct ncr_wrapper ncr_oaep_wrapper = {
	.public = true,
	.wrap = oaep_wrap,
	.unwrap = oaep_unwrap,
};
