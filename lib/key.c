// SPDX-License-Identifier: LGPL-2.1-or-later
/* Making, describing, wrapping and sealing keys. */
#include <ncr/der.h>
#include <netlink/attr.h>
#include <stdlib.h>

#include "error.h"
#include "key.h"
#include "params.h"
#include "request.h"
#include "secret.h"

/* RFC 3394 takes whole blocks of this size. */
#define WRAP_BLOCK 8

static void request_for_key(struct request *req, struct ncr *ncr, int key)
{
	request_init(req, ncr);
	request_put_handle(req, NCR_ATTR_KEY, key);
}

static int make_key(struct ncr *ncr, unsigned long command, const struct ncr_params *params)
{
	struct request req;

	request_init(&req, ncr);
	request_put_params(&req, params);
	return request_get_handle(&req, command, HANDLE_KEY);
}

/* Finding a domain takes long, so this asks first whether the kernel would take it. */
static int check_legacy(struct ncr *ncr)
{
	struct ncr_params *status;
	int ret = ncr_status(ncr, &status);

	if (!ret && !ncr_params_get_u32(status, NCR_ATTR_LEGACY)) {
		error_set_kernel(ENOPROTOOPT, "DSA is a legacy algorithm, and those are off");
		ret = -ENOPROTOOPT;
	}
	ncr_params_free(status);
	return ret;
}

static int generate_with_domain(struct ncr *ncr, const struct ncr_params *params)
{
	struct ncr_params *key = ncr_params_dup(params);
	int ret;

	ret = params_check(key) ?: check_legacy(ncr) ?: dsa_generate_domain(key);
	if (!ret)
		ret = make_key(ncr, NCRIO_KEY_GENERATE_PAIR, key);
	ncr_params_free(key);
	return ret;
}

int ncr_key_generate(struct ncr *ncr, const struct ncr_params *params)
{
	uint32_t type = ncr_params_get_u32(params, NCR_ATTR_TYPE);

	if (type == NCR_TYPE_DSA && !params_has(params, NCR_ATTR_DOMAIN_P) &&
	    !params_has(params, NCR_ATTR_DOMAIN_Q) && !params_has(params, NCR_ATTR_DOMAIN_G))
		return generate_with_domain(ncr, params);
	return make_key(ncr, type < NCR_TYPE_RSA ? NCRIO_KEY_GENERATE : NCRIO_KEY_GENERATE_PAIR,
			params);
}

/* Drops what the kernel works out for itself. */
static void drop_description(struct ncr_params *key)
{
	uint32_t flags = ncr_params_get_u32(key, NCR_ATTR_FLAGS);

	ncr_params_unset(key, NCR_ATTR_CLASS);
	ncr_params_unset(key, NCR_ATTR_BITS);
	ncr_params_unset(key, NCR_ATTR_ORIGIN);
	if (flags & NCR_KEY_HISTORY)
		ncr_params_set_u32(key, NCR_ATTR_FLAGS, flags & ~NCR_KEY_HISTORY);
	if (type_is_dh(ncr_params_get_u32(key, NCR_ATTR_TYPE)))
		ncr_params_unset(key, NCR_ATTR_DOMAIN_Q);
}

static bool lacks_primes(const struct ncr_params *key)
{
	return ncr_params_get_u32(key, NCR_ATTR_TYPE) == NCR_TYPE_RSA &&
	       params_has(key, NCR_ATTR_RSA_N) && params_has(key, NCR_ATTR_RSA_E) &&
	       params_has(key, NCR_ATTR_RSA_D) &&
	       !params_has(key, NCR_ATTR_RSA_P) && !params_has(key, NCR_ATTR_RSA_Q);
}

int ncr_key_import(struct ncr *ncr, const struct ncr_params *params)
{
	struct ncr_params *key = ncr_params_dup(params);
	int ret = params_check(key);

	drop_description(key);
	if (!ret && lacks_primes(key))
		ret = rsa_recover_primes(key);
	if (!ret)
		ret = make_key(ncr, NCRIO_KEY_IMPORT, key);
	ncr_params_free(key);
	return ret;
}

static int make_key_from(struct ncr *ncr, unsigned long command, int key,
			 const struct ncr_params *params)
{
	struct request req;

	request_for_key(&req, ncr, key);
	request_put_params(&req, params);
	return request_get_handle(&req, command, HANDLE_KEY);
}

int ncr_key_copy(struct ncr *ncr, int key, const struct ncr_params *params)
{
	return make_key_from(ncr, NCRIO_KEY_COPY, key, params);
}

int ncr_key_derive(struct ncr *ncr, int key, const struct ncr_params *params)
{
	return make_key_from(ncr, NCRIO_KEY_DERIVE, key, params);
}

int ncr_key_encapsulate(struct ncr *ncr, int key, const struct ncr_params *params,
			uint8_t **ciphertext, size_t *len)
{
	struct {
		struct nlattr head;
		uint8_t data[NCR_MAX_PUBLIC];
	} reply = { };
	struct request req;
	ssize_t copied;
	int made;

	*ciphertext = NULL;
	*len = 0;
	request_for_key(&req, ncr, key);
	request_put_params(&req, params);
	request_put_output(&req, &reply, sizeof(reply));
	made = request_get_handle(&req, NCRIO_KEY_DERIVE, HANDLE_KEY);
	if (made < 0)
		return made;
	copied = secret_dup(reply.data, nla_len(&reply.head), ciphertext);
	if (copied < 0) {
		ncr_key_close(ncr, made);
		return (int)copied;
	}
	*len = copied;
	return made;
}

int ncr_key_close(struct ncr *ncr, int key)
{
	struct request req;

	request_for_key(&req, ncr, key);
	return request_send(&req, NCRIO_KEY_CLOSE);
}

ssize_t key_info_bytes(struct ncr *ncr, int key, uint8_t **info)
{
	struct request req;

	request_for_key(&req, ncr, key);
	return request_get_bytes(&req, NCRIO_KEY_INFO, info);
}

int ncr_key_info(struct ncr *ncr, int key, struct ncr_params **info)
{
	struct request req;

	request_for_key(&req, ncr, key);
	return request_get_params(&req, NCRIO_KEY_INFO, info);
}

int ncr_key_export(struct ncr *ncr, int key, struct ncr_params **secret)
{
	struct request req;

	request_for_key(&req, ncr, key);
	return request_get_params(&req, NCRIO_KEY_EXPORT, secret);
}

int ncr_key_usage(struct ncr *ncr, int key, struct ncr_key_usage *usage)
{
	struct request req;
	int ret;

	request_for_key(&req, ncr, key);
	request_put_output(&req, usage, sizeof(*usage));
	ret = request_send(&req, NCRIO_KEY_USAGE);
	return ret < 0 ? ret : 0;
}

ssize_t ncr_key_wrap(struct ncr *ncr, int key, int wrapping_key, const struct ncr_params *params,
		     uint8_t **wrapped)
{
	struct request req;

	request_for_key(&req, ncr, key);
	request_put_handle(&req, NCR_ATTR_WRAPPING_KEY, wrapping_key);
	request_put_params(&req, params);
	return request_get_bytes(&req, NCRIO_KEY_WRAP, wrapped);
}

/* DER says where it ends, so it may be padded. */
static ssize_t encode_bare(const struct ncr_params *key, bool pad, uint8_t text[NCR_MAX_CALL])
{
	size_t size;
	const uint8_t *secret = ncr_params_get(key, NCR_ATTR_SECRET, &size);
	uint8_t *der = NULL;
	ssize_t len;

	if (ncr_params_get_u32(key, NCR_ATTR_CLASS) == NCR_CLASS_SECRET) {
		secret_copy(text, secret, size);
		return (ssize_t)size;
	}
	len = ncr_der_encode_private(key, &der);
	if (len > 0)
		secret_copy(text, der, len);
	ncr_free(der);
	return len > 0 && pad ? (len + WRAP_BLOCK - 1) / WRAP_BLOCK * WRAP_BLOCK : len;
}

ssize_t ncr_key_wrap_bare(struct ncr *ncr, int key, int wrapping_key,
			  const struct ncr_params *params, uint8_t **wrapped)
{
	bool pad = ncr_params_get_u32(params, NCR_ATTR_ALGORITHM) == NCR_ALG_AES_KW;
	uint8_t *text = calloc(1, NCR_MAX_CALL);
	struct ncr_params *secret = NULL;
	struct request req;
	ssize_t len;

	*wrapped = NULL;
	if (!text)
		return fail_memory();
	len = ncr_key_export(ncr, key, &secret) ?: encode_bare(secret, pad, text);
	if (len >= 0) {
		request_init(&req, ncr);
		request_put_handle(&req, NCR_ATTR_WRAPPING_KEY, wrapping_key);
		request_put_buffer(&req, NCR_ATTR_INPUT, text, len);
		request_put_params(&req, params);
		len = request_get_bytes(&req, NCRIO_KEY_WRAP, wrapped);
	}
	ncr_params_free(secret);
	explicit_bzero(text, NCR_MAX_CALL);
	free(text);
	return len;
}

int ncr_key_unwrap(struct ncr *ncr, int wrapping_key, const struct ncr_params *params,
		   const void *wrapped, size_t len)
{
	struct request req;

	request_init(&req, ncr);
	request_put_handle(&req, NCR_ATTR_WRAPPING_KEY, wrapping_key);
	request_put_buffer(&req, NCR_ATTR_INPUT, wrapped, len);
	request_put_params(&req, params);
	return request_get_handle(&req, NCRIO_KEY_UNWRAP, HANDLE_KEY);
}

ssize_t ncr_key_seal(struct ncr *ncr, int key, uint8_t **sealed)
{
	struct request req;

	request_for_key(&req, ncr, key);
	return request_get_bytes(&req, NCRIO_KEY_STORAGE_WRAP, sealed);
}

int ncr_key_unseal(struct ncr *ncr, const void *sealed, size_t len)
{
	struct request req;

	request_init(&req, ncr);
	request_put_buffer(&req, NCR_ATTR_INPUT, sealed, len);
	return request_get_handle(&req, NCRIO_KEY_STORAGE_UNWRAP, HANDLE_KEY);
}

ssize_t ncr_key_reseal(struct ncr *ncr, const void *sealed, size_t len, uint8_t **resealed)
{
	struct request req;

	request_init(&req, ncr);
	request_put_buffer(&req, NCR_ATTR_INPUT, sealed, len);
	return request_get_bytes(&req, NCRIO_KEY_STORAGE_REWRAP, resealed);
}

int ncr_key_locate(struct ncr *ncr, int key, uint32_t *handle)
{
	int ret = connection_ready(ncr);

	if (ret)
		return ret;
	*handle = handle_to_kernel(ncr, HANDLE_KEY, key);
	return ncr->fd;
}
