// SPDX-License-Identifier: GPL-2.0-or-later
/* Signs through any PKCS#11 module, as a threaded server does. */
#include <dlfcn.h>
#include <err.h>
#include <p11-kit/pkcs11.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "signer.h"

#define MAX_SLOTS 8

#define CALL(function, ...) need(p11->function(__VA_ARGS__), #function)

static CK_FUNCTION_LIST *p11;
static CK_SESSION_HANDLE session;
static CK_OBJECT_HANDLE key;
static CK_MECHANISM mechanism;

static void need(CK_RV rv, const char *function)
{
	if (rv != CKR_OK)
		errx(1, "%s returned %#lx", function, rv);
}

static void load(const char *path)
{
	CK_C_INITIALIZE_ARGS args = { .flags = CKF_OS_LOCKING_OK };
	void *module = dlopen(path, RTLD_NOW);
	CK_C_GetFunctionList get = module ? dlsym(module, "C_GetFunctionList") : NULL;

	if (!get)
		errx(1, "%s", dlerror());
	need(get(&p11), "C_GetFunctionList");
	CALL(C_Initialize, &args);
}

static bool find_in(CK_SLOT_ID slot, const char *label)
{
	CK_OBJECT_CLASS class = CKO_PRIVATE_KEY;
	CK_BBOOL stored = CK_TRUE;
	CK_ATTRIBUTE wanted[] = {
		{ CKA_CLASS, &class, sizeof(class) },
		{ CKA_TOKEN, &stored, sizeof(stored) },
		{ CKA_LABEL, (void *)label, strlen(label) },
	};
	char *pin = getenv("PIN");
	CK_ULONG found;

	CALL(C_OpenSession, slot, CKF_SERIAL_SESSION, NULL, NULL, &session);
	if (pin)
		CALL(C_Login, session, CKU_USER, (CK_UTF8CHAR *)pin, strlen(pin));
	CALL(C_FindObjectsInit, session, wanted, sizeof(wanted) / sizeof(*wanted));
	CALL(C_FindObjects, session, &key, 1, &found);
	CALL(C_FindObjectsFinal, session);
	return found;
}

void token_open(const char *module, const char *label, int key_type)
{
	static CK_RSA_PKCS_PSS_PARAMS pss = { CKM_SHA256, CKG_MGF1_SHA256, INPUT_SIZE };
	CK_SLOT_ID slots[MAX_SLOTS];
	CK_ULONG count = MAX_SLOTS;

	if (key_type == EVP_PKEY_RSA)
		mechanism = (CK_MECHANISM){ CKM_RSA_PKCS_PSS, &pss, sizeof(pss) };
	else
		mechanism.mechanism = key_type == EVP_PKEY_EC ? CKM_ECDSA : CKM_EDDSA;

	load(module);
	CALL(C_GetSlotList, CK_TRUE, slots, &count);
	for (CK_ULONG i = 0; i < count; i++) {
		if (find_in(slots[i], label))
			return;
	}
	errx(1, "%s has no private key named %s", module, label);
}

void token_sign(const uint8_t *input, struct signature *out)
{
	CALL(C_SignInit, session, &mechanism, key);
	CALL(C_Sign, session, (CK_BYTE *)input, INPUT_SIZE, out->data, &out->len);
}
