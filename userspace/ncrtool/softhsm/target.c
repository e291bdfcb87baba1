// SPDX-License-Identifier: GPL-2.0-or-later
#include <dlfcn.h>
#include <inttypes.h>
#include <ncr/ncr.h>
#include <nettle/aes.h>
#include <nettle/hmac.h>
#include <nettle/nettle-meta.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/report.h"
#include "target.h"

#define MODULE	P11_MODULE_DIR "/ncr-pkcs11.so"

static CK_FUNCTION_LIST *p11;
static CK_SESSION_HANDLE session;
static uint8_t message[AES_BLOCK_SIZE];

static void expect_ok(CK_RV rv)
{
	if (rv)
		die(STATUS_SYSTEM, "cannot open the new token: PKCS#11 error %#lx", rv);
}

static CK_SLOT_ID slot_with_serial(uint64_t serial)
{
	const char *text = xformat("%016" PRIx64, serial);
	CK_TOKEN_INFO info;
	CK_SLOT_ID *slots;
	CK_ULONG count;

	expect_ok(p11->C_GetSlotList(CK_TRUE, NULL, &count));
	slots = xalloc(count * sizeof(*slots));
	expect_ok(p11->C_GetSlotList(CK_TRUE, slots, &count));
	for (CK_ULONG i = 0; i < count; i++)
		if (!p11->C_GetTokenInfo(slots[i], &info) &&
		    !memcmp(info.serialNumber, text, sizeof(info.serialNumber)))
			return slots[i];
	die(STATUS_REFUSED, "the token's owner cannot reach the key store");
}

/* Only the security officer makes trusted objects. */
void target_open(const char *path, uint64_t serial)
{
	void *module = dlopen(MODULE, RTLD_NOW);
	CK_C_GetFunctionList get_list = module ? dlsym(module, "C_GetFunctionList") : NULL;

	if (!get_list)
		die(STATUS_NOT_READY, "cannot load the PKCS#11 module: %s", dlerror());
	setenv("NCR_STORE", path, true);
	expect_ok(get_list(&p11));
	expect_ok(p11->C_Initialize(NULL));
	expect_ok(p11->C_OpenSession(slot_with_serial(serial), CKF_SERIAL_SESSION | CKF_RW_SESSION,
				     NULL, NULL, &session));
	expect_ok(p11->C_Login(session, CKU_SO, NULL, 0));
	random_fill(message, sizeof(message));
}

/* Whether it does. Sets @out, or leaves it empty if the key may not use that mechanism. */
static bool key_works(CK_OBJECT_HANDLE key, CK_MECHANISM *mechanism, struct bytes *out)
{
	bool encrypts = mechanism->mechanism == CKM_AES_ECB;
	CK_RV rv = (encrypts ? p11->C_EncryptInit : p11->C_SignInit)(session, mechanism, key);
	uint8_t *result = xalloc(NCR_MAX_VALUE);
	CK_ULONG len = NCR_MAX_VALUE;

	*out = bytes_of(result, 0);
	if (rv)
		return rv == CKR_KEY_FUNCTION_NOT_PERMITTED || rv == CKR_MECHANISM_INVALID ||
		       rv == CKR_KEY_TYPE_INCONSISTENT;
	rv = (encrypts ? p11->C_Encrypt : p11->C_Sign)(session, message, sizeof(message), result, &len);
	out->len = len;
	return !rv;
}

static struct bytes expected_of(CK_KEY_TYPE type, struct bytes secret)
{
	const struct nettle_cipher *aes = secret.len == AES128_KEY_SIZE ? &nettle_aes128 :
					  secret.len == AES192_KEY_SIZE ? &nettle_aes192 :
									  &nettle_aes256;
	uint8_t *out = xalloc(SHA256_DIGEST_SIZE);
	struct hmac_sha256_ctx *hmac = xalloc(sizeof(*hmac));
	void *schedule = xalloc(aes->context_size);

	if (type == CKK_AES) {
		aes->set_encrypt_key(schedule, secret.data);
		aes->encrypt(schedule, sizeof(message), out, message);
		return bytes_of(out, sizeof(message));
	}
	hmac_sha256_set_key(hmac, secret.len, secret.data);
	hmac_sha256_update(hmac, sizeof(message), message);
	hmac_sha256_digest(hmac, SHA256_DIGEST_SIZE, out);
	return bytes_of(out, SHA256_DIGEST_SIZE);
}

static const char *try_secret(struct hsm_object *object, CK_OBJECT_HANDLE key)
{
	CK_KEY_TYPE type = hsm_number(object, CKA_KEY_TYPE);
	CK_MECHANISM mechanism = { type == CKK_AES ? CKM_AES_ECB : CKM_SHA256_HMAC, NULL, 0 };
	struct bytes out;

	if (key_works(key, &mechanism, &out) &&
	    (!out.len || bytes_equal(out, expected_of(type, hsm_bytes(object, CKA_VALUE)))))
		return NULL;
	return "it was stored, but gives a wrong result";
}

static struct bytes public_info(CK_OBJECT_HANDLE key)
{
	CK_ATTRIBUTE attr = { CKA_PUBLIC_KEY_INFO, xalloc(NCR_MAX_CALL), NCR_MAX_CALL };
	CK_RV rv = p11->C_GetAttributeValue(session, key, &attr, 1);

	return bytes_of(attr.pValue, rv ? 0 : attr.ulValueLen);
}

/* The one public key that has its id and label, or none. */
static CK_OBJECT_HANDLE public_half(struct hsm_object *object)
{
	struct bytes id = hsm_bytes(object, CKA_ID), label = hsm_bytes(object, CKA_LABEL);
	CK_ATTRIBUTE wanted[] = {
		{ CKA_CLASS, &(CK_OBJECT_CLASS){ CKO_PUBLIC_KEY }, sizeof(CK_OBJECT_CLASS) },
		{ CKA_ID, (void *)id.data, id.len },
		{ CKA_LABEL, (void *)label.data, label.len },
	};
	CK_OBJECT_HANDLE found[2];
	CK_ULONG count = 0;

	if ((id.len || label.len) && !p11->C_FindObjectsInit(session, wanted, ARRAY_SIZE(wanted))) {
		p11->C_FindObjects(session, found, ARRAY_SIZE(found), &count);
		p11->C_FindObjectsFinal(session);
	}
	return count == 1 ? found[0] : CK_INVALID_HANDLE;
}

/* The kernel has worked the public half out again from the secret. */
static const char *try_private(struct hsm_object *object, CK_OBJECT_HANDLE key)
{
	static const CK_MECHANISM_TYPE signers[] = { CKM_SHA256_RSA_PKCS, CKM_ECDSA, CKM_EDDSA };
	CK_OBJECT_HANDLE public = public_half(object);
	struct bytes signature;

	if (public && !bytes_equal(public_info(key), public_info(public)))
		return "it was stored, but does not match the public key that has its id";
	for_each_row(type, signers) {
		CK_MECHANISM mechanism = { *type, NULL, 0 };

		if (!key_works(key, &mechanism, &signature) ||
		    (signature.len && public && !p11->C_VerifyInit(session, &mechanism, public) &&
		     p11->C_Verify(session, message, sizeof(message), (CK_BYTE *)signature.data,
				   signature.len)))
			return "it was stored, but its signature is wrong";
	}
	return NULL;
}

static const char *refusal_text(CK_RV rv)
{
	if (rv == CKR_CURVE_NOT_SUPPORTED || rv == CKR_DOMAIN_PARAMS_INVALID)
		return "NCR does not have its curve or group";
	if (rv == CKR_ATTRIBUTE_VALUE_INVALID)
		return "NCR does not take its type, size or value";
	if (rv == CKR_TEMPLATE_INCONSISTENT)
		return "NCR does not allow its uses together";
	return xformat("PKCS#11 error %#lx", rv);
}

const char *target_take(struct hsm_object *object)
{
	CK_OBJECT_CLASS class = hsm_number(object, CKA_CLASS);
	CK_OBJECT_HANDLE handle;
	CK_RV rv = p11->C_CreateObject(session, object->attrs, object->count, &handle);

	if (rv == CKR_DEVICE_ERROR || rv == CKR_DEVICE_MEMORY || rv == CKR_HOST_MEMORY ||
	    rv == CKR_TOKEN_WRITE_PROTECTED || rv == CKR_DEVICE_REMOVED)
		die(STATUS_SYSTEM, "cannot write to the new token; mend that, and run this again");
	if (rv)
		return refusal_text(rv);
	if (class == CKO_SECRET_KEY)
		return try_secret(object, handle);
	return class == CKO_PRIVATE_KEY ? try_private(object, handle) : NULL;
}
