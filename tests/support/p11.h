/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A client of any PKCS#11 module. Whatever fails ends the program. */
#ifndef P11_H
#define P11_H

#include <p11-kit/pkcs11.h>

extern CK_FUNCTION_LIST *p11;

#define P11(function, ...) p11_need(p11->function(__VA_ARGS__), #function)

void p11_need(CK_RV rv, const char *function);
void p11_load(const char *module);
/* As a threaded server does. */
void p11_initialize(void);
CK_SESSION_HANDLE p11_open(CK_SLOT_ID slot);
/* Opens a session on the token that has this private key, and logs in with $PIN if that is set. */
CK_OBJECT_HANDLE p11_find_key(const char *label, CK_SESSION_HANDLE *session);
/* Finds up to @room private keys whose attribute @type is @value, or any if that is NULL. */
CK_ULONG p11_search(CK_SESSION_HANDLE session, CK_ATTRIBUTE_TYPE type, const char *value,
		    CK_OBJECT_HANDLE *keys, CK_ULONG room);

#define P11_INPUT_SIZE 32

/* Signs a SHA-256 digest with CKM_RSA_PKCS_PSS or CKM_ECDSA, or as a message with any other. */
void p11_sign(CK_SESSION_HANDLE session, CK_MECHANISM_TYPE type, CK_OBJECT_HANDLE key,
	      const CK_BYTE *input, CK_BYTE *signature, CK_ULONG *len);

#endif /* P11_H */
