// SPDX-License-Identifier: LGPL-2.1-or-later
/* Between objects and the kernel's keys. */
#include <ncr/der.h>
#include <netlink/attr.h>

#include "key.h"
#include "params.h"
#include "private.h"
#include "secret.h"

#define DEFAULT_ID_SIZE 20

/* A key with any of these flags has a public half with the second. */
static const uint32_t public_flags[][2] = {
	{ NCR_KEY_SIGN | NCR_KEY_VERIFY, NCR_KEY_VERIFY },
	{ NCR_KEY_DECRYPT | NCR_KEY_ENCRYPT, NCR_KEY_ENCRYPT },
	{ NCR_KEY_UNWRAP | NCR_KEY_WRAP, NCR_KEY_WRAP },
	{ NCR_KEY_DECAPSULATE | NCR_KEY_ENCAPSULATE, NCR_KEY_ENCAPSULATE },
	{ NCR_KEY_EXTERNAL, NCR_KEY_EXTERNAL },
};

static int describe_public_half(uint8_t *info, size_t len)
{
	struct nlattr *class = nla_find((struct nlattr *)info, (int)len, NCR_ATTR_CLASS);
	struct nlattr *flags = nla_find((struct nlattr *)info, (int)len, NCR_ATTR_FLAGS);
	uint32_t kept = 0;

	if (!class || !flags || nla_get_u32(class) == NCR_CLASS_SECRET)
		return fail(EMEDIUMTYPE, "a secret key has no public half");
	for (size_t i = 0; i < ARRAY_SIZE(public_flags); i++) {
		if (nla_get_u32(flags) & public_flags[i][0])
			kept |= public_flags[i][1];
	}
	*(uint32_t *)nla_data(class) = NCR_CLASS_PUBLIC;
	*(uint32_t *)nla_data(flags) = kept;
	return 0;
}

int object_set_sealed(struct ncr_object *object, enum ncr_field field, struct ncr *ncr, int key)
{
	uint8_t *sealed;
	ssize_t len = ncr_key_seal(ncr, key, &sealed);
	int ret = len < 0 ? (int)len : ncr_object_set(object, field, sealed, len);

	ncr_free(sealed);
	return ret;
}

static int check_is_key(const struct ncr_object *object)
{
	if (!object)
		return fail_memory();
	return kind_is_key(object->kind) ? 0 : fail(EMEDIUMTYPE, "the object is not a key");
}

int ncr_object_set_key(struct ncr_object *object, struct ncr *ncr, int key)
{
	uint8_t *info = NULL;
	ssize_t len = check_is_key(object) ?: key_info_bytes(ncr, key, &info);
	int ret;

	if (len < 0)
		return (int)len;
	if (object->kind == NCR_KIND_PUBLIC)
		ret = describe_public_half(info, len);
	else
		ret = object_set_sealed(object, NCR_FIELD_VALUE, ncr, key);
	if (!ret)
		ret = object_set_info(object, info, len);
	ncr_free(info);
	return ret;
}

static int check_has_key(const struct ncr_object *object)
{
	return object->info ? 0 : fail(ENODATA, "the object has not been given a key");
}

/* Nothing vouches for the file, so it gives a public key of the caller's or none. */
static int import_public(const struct ncr_object *object, struct ncr *ncr)
{
	static const enum ncr_attr wanted[] = {
		NCR_ATTR_TYPE, NCR_ATTR_FLAGS, NCR_ATTR_PURPOSE, NCR_ATTR_PUBLIC, NCR_ATTR_RSA_N,
		NCR_ATTR_RSA_E, NCR_ATTR_DOMAIN_P, NCR_ATTR_DOMAIN_Q, NCR_ATTR_DOMAIN_G,
		NCR_ATTR_RSA_PSS,
	};
	struct ncr_params *key = ncr_params_new();
	int ret;

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		size_t len;
		const uint8_t *value = ncr_params_get(object->info, wanted[i], &len);

		if (value)
			ncr_params_set(key, wanted[i], value, len);
	}
	ret = ncr_key_import(ncr, key);
	ncr_params_free(key);
	return ret;
}

int ncr_object_load(const struct ncr_object *object, struct ncr *ncr)
{
	int ret = check_is_key(object) ?: check_has_key(object);
	struct bytes sealed;

	if (ret)
		return ret;
	if (object->kind == NCR_KIND_PUBLIC)
		return import_public(object, ncr);
	sealed = object_field(object, NCR_FIELD_VALUE);
	return ncr_key_unseal(ncr, sealed.data, sealed.len);
}

/* A key and its certificate may differ in their RSA-PSS limits, so those are left out. */
static ssize_t encode_bare(const struct ncr_params *key, uint8_t **der)
{
	struct ncr_params *bare = ncr_params_dup(key);
	ssize_t len;

	ncr_params_unset(bare, NCR_ATTR_RSA_PSS);
	len = ncr_der_encode_public(bare, der);
	ncr_params_free(bare);
	return len;
}

/* As the same key would be written, or as it stands if NCR has no such keys. */
static ssize_t cert_public_key(const struct ncr_object *object, uint8_t **der)
{
	struct bytes cert = object_field(object, NCR_FIELD_VALUE);
	struct ncr_params *key;
	const uint8_t *start;
	ssize_t len = ncr_der_cert_field(cert.data, cert.len, NCR_CERT_PUBLIC_KEY, &start);
	int ret;

	if (len < 0)
		return len;
	ret = ncr_der_decode_public(start, len, &key);
	if (ret)
		return ret == -ENOMEM ? ret : secret_dup(start, len, der);
	len = encode_bare(key, der);
	ncr_params_free(key);
	return len;
}

/* Zero if the object has none. */
static ssize_t public_key(const struct ncr_object *object, uint8_t **der)
{
	if (object->kind == NCR_KIND_CERT)
		return cert_public_key(object, der);
	if (!kind_is_key(object->kind) ||
	    ncr_params_get_u32(object->info, NCR_ATTR_CLASS) == NCR_CLASS_SECRET)
		return 0;
	return check_has_key(object) ?: encode_bare(object->info, der);
}

int ncr_object_set_default_id(struct ncr_object *object)
{
	uint8_t id[HASH_SIZE], *der = NULL;
	ssize_t len = object ? public_key(object, &der) : fail_memory();
	int ret = 0;

	if (len < 0)
		return (int)len;
	if (len)
		hash_pair((struct bytes){ der, len }, object_field(object, NCR_FIELD_LABEL), id);
	else
		ret = secret_random(id, DEFAULT_ID_SIZE);
	ncr_free(der);
	return ret ?: ncr_object_set(object, NCR_FIELD_ID, id, DEFAULT_ID_SIZE);
}
