// SPDX-License-Identifier: LGPL-2.1-or-later
/* The functions that a module must have, and that mean nothing for these tokens. */
#include "module.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define ANSWER(rv, name, ...) \
	CK_RV name(__VA_ARGS__) { return module_is_running() ? (rv) : CKR_CRYPTOKI_NOT_INITIALIZED; }
#define UNSUPPORTED(name, ...)	ANSWER(CKR_FUNCTION_NOT_SUPPORTED, name, __VA_ARGS__)

#define SESSION		CK_SESSION_HANDLE handle
#define INIT		SESSION, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key
#define TRANSFORM	SESSION, CK_BYTE *in, CK_ULONG len, CK_BYTE *out, CK_ULONG *room

/* An operation's state is as secret as its key. */
UNSUPPORTED(C_GetOperationState, SESSION, CK_BYTE *state, CK_ULONG *room)
UNSUPPORTED(C_SetOperationState, SESSION, CK_BYTE *state, CK_ULONG len,
	    CK_OBJECT_HANDLE cipher_key, CK_OBJECT_HANDLE mac_key)

UNSUPPORTED(C_SignRecoverInit, INIT)
UNSUPPORTED(C_SignRecover, TRANSFORM)
UNSUPPORTED(C_VerifyRecoverInit, INIT)
UNSUPPORTED(C_VerifyRecover, TRANSFORM)
UNSUPPORTED(C_DigestEncryptUpdate, TRANSFORM)
UNSUPPORTED(C_DecryptDigestUpdate, TRANSFORM)
UNSUPPORTED(C_SignEncryptUpdate, TRANSFORM)
UNSUPPORTED(C_DecryptVerifyUpdate, TRANSFORM)

/* The standard keeps these two only to give this answer. */
ANSWER(CKR_FUNCTION_NOT_PARALLEL, C_GetFunctionStatus, SESSION)
ANSWER(CKR_FUNCTION_NOT_PARALLEL, C_CancelFunction, SESSION)
