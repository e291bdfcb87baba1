// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Private data objects. The value is under AES-GCM, with a key of its own that is sealed like any
 * other. So a new master key means resealing that key, and the value is not touched.
 */
#include <stdlib.h>

#include "params.h"
#include "private.h"
#include "secret.h"

#define NONCE_SIZE	12
#define TAG_SIZE	16

/* Root seals what is stored for the user who can read it now. */
static int generate_key(const struct ncr_object *object, struct ncr *ncr)
{
	struct ncr_params *params = ncr_params_new();
	int key;

	ncr_params_set_u32(params, NCR_ATTR_TYPE, NCR_TYPE_AES);
	ncr_params_set_u32(params, NCR_ATTR_FLAGS, NCR_KEY_ENCRYPT | NCR_KEY_DECRYPT);
	if (!geteuid())
		ncr_params_set_u32(params, NCR_ATTR_OWNER, object->stored.st.st_uid);
	key = ncr_key_generate(ncr, params);
	ncr_params_free(params);
	return key;
}

static ssize_t run_gcm(struct ncr *ncr, enum ncr_operation op, int key, const uint8_t *nonce,
		       struct bytes in, uint8_t *out, size_t room)
{
	struct ncr_params *params = ncr_params_new();
	ssize_t len;

	ncr_params_set_u32(params, NCR_ATTR_ALGORITHM, NCR_ALG_AES_GCM);
	ncr_params_set(params, NCR_ATTR_IV, nonce, NONCE_SIZE);
	len = ncr_once(ncr, op, key, params, in.data, in.len, out, room);
	ncr_params_free(params);
	return len;
}

static int put_ciphertext(struct ncr_object *object, struct ncr *ncr, int key)
{
	struct bytes value = object_field(object, NCR_FIELD_VALUE);
	size_t size = NONCE_SIZE + value.len + TAG_SIZE;
	uint8_t *text = malloc(size);
	ssize_t ret;

	if (!text)
		return fail_memory();
	ret = secret_random(text, NONCE_SIZE) ?:
	      run_gcm(ncr, NCR_OP_ENCRYPT, key, text, value, text + NONCE_SIZE, size - NONCE_SIZE);
	if (ret >= 0)
		ret = params_put(object->fields, FIELD_CIPHERTEXT, text, size);
	free(text);
	return (int)ret;
}

int ncr_object_seal(struct ncr_object *object, struct ncr *ncr)
{
	int key, ret;

	if (!object)
		return fail_memory();
	if (object->kind != NCR_KIND_DATA || object_is_sealed_data(object) ||
	    !object_is_private(object))
		return 0;
	key = generate_key(object, ncr);
	if (key < 0)
		return key;
	/* The object counts as sealed once it has the key, so that comes last. */
	ret = put_ciphertext(object, ncr, key) ?:
	      object_set_sealed(object, NCR_FIELD_DATA_KEY, ncr, key);
	ncr_key_close(ncr, key);
	ncr_params_unset(object->fields, ret ? FIELD_CIPHERTEXT : (enum ncr_attr)NCR_FIELD_VALUE);
	return ret ?: 1;
}

static ssize_t object_data_decrypt(struct ncr *ncr, int key, struct bytes text, uint8_t **data)
{
	const uint8_t *nonce = text.data;
	ssize_t len;

	if (text.len < NONCE_SIZE + TAG_SIZE)
		return fail(EBADMSG, "the sealed data is cut short");
	*data = malloc(text.len);
	if (!*data)
		return fail_memory();
	len = run_gcm(ncr, NCR_OP_DECRYPT, key, nonce,
		      (struct bytes){ nonce + NONCE_SIZE, text.len - NONCE_SIZE }, *data, text.len);
	if (len < 0) {
		ncr_free(*data);
		*data = NULL;
	}
	return len;
}

ssize_t ncr_object_read_data(const struct ncr_object *object, struct ncr *ncr, uint8_t **data)
{
	struct bytes value = object_field(object, NCR_FIELD_VALUE);
	struct bytes sealed = object_field(object, NCR_FIELD_DATA_KEY);
	ssize_t len;
	int key;

	*data = NULL;
	if (object->kind != NCR_KIND_DATA)
		return fail(EMEDIUMTYPE, "the object is not a data object");
	if (!sealed.len)
		return secret_dup(value.data, value.len, data);
	key = ncr_key_unseal(ncr, sealed.data, sealed.len);
	if (key < 0)
		return key;
	len = object_data_decrypt(ncr, key, object_field(object, FIELD_CIPHERTEXT), data);
	ncr_key_close(ncr, key);
	return len;
}
