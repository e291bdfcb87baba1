// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A file is a generation number and then attributes: a type, a kind and a value. Every number has
 * 64 big-endian bits. Secrets are an IV and AES-256-CBC with PKCS#7's padding, under the token's
 * key. That key is encrypted likewise, under an iterated SHA-256 of a salt and the PIN.
 */
#include <nettle/aes.h>
#include <nettle/cbc.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>

#include "common/memory.h"
#include "format.h"

#define NUMBER_SIZE	8
#define SALT_SIZE	8
#define LEAST_ROUNDS	1500
#define KEY_MARK	"RJR"

enum kind { KIND_BOOL = 1, KIND_NUMBER, KIND_TEXT, KIND_TEMPLATE, KIND_MECHANISMS };

static bool take_number(struct bytes *in, uint64_t *number)
{
	if (in->len < NUMBER_SIZE)
		return false;
	*number = 0;
	for (int i = 0; i < NUMBER_SIZE; i++)
		*number = *number << 8 | *bytes_take(in, 1).data;
	return true;
}

static bool take_numbers(struct bytes *in, uint64_t count, CK_ATTRIBUTE *attr)
{
	CK_ULONG *numbers;
	uint64_t number;

	if (count > in->len / NUMBER_SIZE)
		return false;
	attr->ulValueLen = count * sizeof(*numbers);
	numbers = xalloc(attr->ulValueLen);
	attr->pValue = numbers;
	while (count-- && take_number(in, &number))
		*numbers++ = number;
	return true;
}

static bool take_copy(struct bytes *in, uint64_t len, CK_ATTRIBUTE *attr)
{
	if (len > in->len)
		return false;
	attr->pValue = memcpy(xalloc(len), bytes_take(in, len).data, len);
	attr->ulValueLen = len;
	return true;
}

static bool take_value(struct bytes *in, uint64_t kind, CK_ATTRIBUTE *attr)
{
	uint64_t size;

	if (kind == KIND_BOOL)
		return take_copy(in, sizeof(CK_BBOOL), attr);
	if (kind == KIND_NUMBER)
		return take_numbers(in, 1, attr);
	if (!take_number(in, &size))
		return false;
	if (kind == KIND_MECHANISMS)
		return take_numbers(in, size, attr);
	return (kind == KIND_TEXT || kind == KIND_TEMPLATE) && take_copy(in, size, attr);
}

bool hsm_parse(struct bytes file, struct hsm_object *object)
{
	uint64_t generation, type, kind;

	object->count = 0;
	if (!take_number(&file, &generation))
		return false;
	for (; file.len; object->count++) {
		if (object->count == HSM_MAX_ATTRS || !take_number(&file, &type) ||
		    !take_number(&file, &kind) || !take_value(&file, kind, &object->attrs[object->count]))
			return false;
		object->attrs[object->count].type = type;
		object->is_text[object->count] = kind == KIND_TEXT;
	}
	return object->count;
}

static bool hsm_open(struct bytes *text, const uint8_t key[HSM_KEY_SIZE])
{
	struct aes256_ctx *aes = xalloc(sizeof(*aes));
	uint8_t iv[AES_BLOCK_SIZE], *plain, padding;

	if (text->len < 2UL * AES_BLOCK_SIZE || text->len % AES_BLOCK_SIZE)
		return false;
	memcpy(iv, bytes_take(text, sizeof(iv)).data, sizeof(iv));
	plain = xalloc(text->len);
	aes256_set_decrypt_key(aes, key);
	cbc_decrypt(aes, nettle_aes256.decrypt, AES_BLOCK_SIZE, iv, text->len, plain, text->data);
	padding = plain[text->len - 1];
	if (!padding || padding > AES_BLOCK_SIZE)
		return false;
	*text = bytes_of(plain, text->len - padding);
	for (size_t i = 0; i < padding; i++)
		if (plain[text->len + i] != padding)
			return false;
	return true;
}

bool hsm_unlock(struct bytes blob, const char *pin, uint8_t key[HSM_KEY_SIZE])
{
	struct sha256_ctx *hash = xalloc(sizeof(*hash));
	uint8_t *stretched = xalloc(SHA256_DIGEST_SIZE);
	struct bytes salt;

	if (blob.len < SALT_SIZE)
		return false;
	salt = bytes_take(&blob, SALT_SIZE);
	sha256_init(hash);
	sha256_update(hash, salt.len, salt.data);
	sha256_update(hash, strlen(pin), (const uint8_t *)pin);
	for (int rounds = LEAST_ROUNDS + salt.data[SALT_SIZE - 1]; rounds; rounds--) {
		sha256_digest(hash, SHA256_DIGEST_SIZE, stretched);
		sha256_update(hash, SHA256_DIGEST_SIZE, stretched);
	}
	if (!hsm_open(&blob, stretched) || blob.len != strlen(KEY_MARK) + HSM_KEY_SIZE ||
	    !bytes_start_with(blob, bytes_of_string(KEY_MARK)))
		return false;
	memcpy(key, blob.data + strlen(KEY_MARK), HSM_KEY_SIZE);
	return true;
}

bool hsm_decrypt(struct hsm_object *object, const uint8_t key[HSM_KEY_SIZE])
{
	for (size_t i = 0; i < object->count && hsm_bool(object, CKA_PRIVATE); i++) {
		CK_ATTRIBUTE *attr = &object->attrs[i];
		struct bytes text = bytes_of(attr->pValue, attr->ulValueLen);
		/* Older versions leave dates in the clear. */
		bool is_date = attr->type == CKA_START_DATE || attr->type == CKA_END_DATE;

		if (!object->is_text[i] || !text.len || (is_date && text.len == sizeof(CK_DATE)))
			continue;
		if (!hsm_open(&text, key))
			return false;
		*attr = (CK_ATTRIBUTE){ attr->type, (void *)text.data, text.len };
	}
	return true;
}

CK_ATTRIBUTE *hsm_find(struct hsm_object *object, CK_ATTRIBUTE_TYPE type)
{
	for (size_t i = 0; i < object->count; i++)
		if (object->attrs[i].type == type)
			return &object->attrs[i];
	return NULL;
}

struct bytes hsm_bytes(struct hsm_object *object, CK_ATTRIBUTE_TYPE type)
{
	const CK_ATTRIBUTE *attr = hsm_find(object, type);

	return attr ? bytes_of(attr->pValue, attr->ulValueLen) : bytes_of("", 0);
}

CK_ULONG hsm_number(struct hsm_object *object, CK_ATTRIBUTE_TYPE type)
{
	struct bytes value = hsm_bytes(object, type);
	CK_ULONG number = CK_UNAVAILABLE_INFORMATION;

	if (value.len == sizeof(number))
		memcpy(&number, value.data, sizeof(number));
	return number;
}

bool hsm_bool(struct hsm_object *object, CK_ATTRIBUTE_TYPE type)
{
	struct bytes value = hsm_bytes(object, type);

	return value.len == sizeof(CK_BBOOL) && *value.data;
}
