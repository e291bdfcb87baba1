// SPDX-License-Identifier: GPL-2.0-or-later
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "p11.h"

#define MAX_SLOTS 8

CK_FUNCTION_LIST *p11;

void p11_need(CK_RV rv, const char *function)
{
	if (rv != CKR_OK)
		errx(1, "%s returned %#lx", function, rv);
}

void p11_load(const char *module)
{
	void *library = dlopen(module, RTLD_NOW);
	CK_C_GetFunctionList get = library ? dlsym(library, "C_GetFunctionList") : NULL;

	if (!get)
		errx(1, "%s", dlerror());
	p11_need(get(&p11), "C_GetFunctionList");
}

void p11_initialize(void)
{
	CK_C_INITIALIZE_ARGS args = { .flags = CKF_OS_LOCKING_OK };

	P11(C_Initialize, &args);
}

CK_SESSION_HANDLE p11_open(CK_SLOT_ID slot)
{
	CK_SESSION_HANDLE session;

	P11(C_OpenSession, slot, CKF_SERIAL_SESSION, NULL, NULL, &session);
	return session;
}

CK_ULONG p11_search(CK_SESSION_HANDLE session, CK_ATTRIBUTE_TYPE type, const char *value,
		    CK_OBJECT_HANDLE *keys, CK_ULONG room)
{
	CK_OBJECT_CLASS class = CKO_PRIVATE_KEY;
	CK_ATTRIBUTE wanted[] = {
		{ CKA_CLASS, &class, sizeof(class) },
		{ type, (void *)value, value ? strlen(value) : 0 },
	};
	CK_ULONG found;

	P11(C_FindObjectsInit, session, wanted, value ? 2 : 1);
	P11(C_FindObjects, session, keys, room, &found);
	P11(C_FindObjectsFinal, session);
	return found;
}

CK_OBJECT_HANDLE p11_find_key(const char *label, CK_SESSION_HANDLE *session)
{
	CK_SLOT_ID slots[MAX_SLOTS];
	CK_ULONG count = MAX_SLOTS;
	char *pin = getenv("PIN");
	CK_OBJECT_HANDLE key;

	P11(C_GetSlotList, CK_TRUE, slots, &count);
	for (CK_ULONG i = 0; i < count; i++) {
		*session = p11_open(slots[i]);
		if (pin)
			P11(C_Login, *session, CKU_USER, (CK_UTF8CHAR *)pin, strlen(pin));
		if (p11_search(*session, CKA_LABEL, label, &key, 1))
			return key;
	}
	errx(1, "no token has a private key named %s", label);
}

void p11_sign(CK_SESSION_HANDLE session, CK_MECHANISM_TYPE type, CK_OBJECT_HANDLE key,
	      const CK_BYTE *input, CK_BYTE *signature, CK_ULONG *len)
{
	CK_RSA_PKCS_PSS_PARAMS pss = { CKM_SHA256, CKG_MGF1_SHA256, P11_INPUT_SIZE };
	CK_MECHANISM mechanism = { type, NULL, 0 };

	if (type == CKM_RSA_PKCS_PSS)
		mechanism = (CK_MECHANISM){ type, &pss, sizeof(pss) };
	P11(C_SignInit, session, &mechanism, key);
	P11(C_Sign, session, (CK_BYTE *)input, P11_INPUT_SIZE, signature, len);
}
