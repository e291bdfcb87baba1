// SPDX-License-Identifier: LGPL-2.1-or-later
/* The entry points of the five kinds of operation. */
#include "session.h"

#define IO(in, len, out, room) ((struct io){ in, len, out, room })

CK_RV C_EncryptInit(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key)
{
	return session_call(handle, operation_init, NCR_OP_ENCRYPT, mechanism, key);
}

CK_RV C_Encrypt(CK_SESSION_HANDLE handle, CK_BYTE *in, CK_ULONG len, CK_BYTE *out, CK_ULONG *room)
{
	return session_call(handle, operation_produce, NCR_OP_ENCRYPT, STEP_ONCE,
			    IO(in, len, out, room));
}

CK_RV C_EncryptUpdate(CK_SESSION_HANDLE handle, CK_BYTE *in, CK_ULONG len, CK_BYTE *out,
		      CK_ULONG *room)
{
	return session_call(handle, operation_produce, NCR_OP_ENCRYPT, STEP_UPDATE,
			    IO(in, len, out, room));
}

CK_RV C_EncryptFinal(CK_SESSION_HANDLE handle, CK_BYTE *out, CK_ULONG *room)
{
	return session_call(handle, operation_produce, NCR_OP_ENCRYPT, STEP_FINAL,
			    IO(NULL, 0, out, room));
}

CK_RV C_DecryptInit(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key)
{
	return session_call(handle, operation_init, NCR_OP_DECRYPT, mechanism, key);
}

CK_RV C_Decrypt(CK_SESSION_HANDLE handle, CK_BYTE *in, CK_ULONG len, CK_BYTE *out, CK_ULONG *room)
{
	return session_call(handle, operation_produce, NCR_OP_DECRYPT, STEP_ONCE,
			    IO(in, len, out, room));
}

CK_RV C_DecryptUpdate(CK_SESSION_HANDLE handle, CK_BYTE *in, CK_ULONG len, CK_BYTE *out,
		      CK_ULONG *room)
{
	return session_call(handle, operation_produce, NCR_OP_DECRYPT, STEP_UPDATE,
			    IO(in, len, out, room));
}

CK_RV C_DecryptFinal(CK_SESSION_HANDLE handle, CK_BYTE *out, CK_ULONG *room)
{
	return session_call(handle, operation_produce, NCR_OP_DECRYPT, STEP_FINAL,
			    IO(NULL, 0, out, room));
}

CK_RV C_DigestInit(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism)
{
	return session_call(handle, operation_init, NCR_OP_DIGEST, mechanism, CK_INVALID_HANDLE);
}

CK_RV C_Digest(CK_SESSION_HANDLE handle, CK_BYTE *in, CK_ULONG len, CK_BYTE *out, CK_ULONG *room)
{
	return session_call(handle, operation_produce, NCR_OP_DIGEST, STEP_ONCE,
			    IO(in, len, out, room));
}

CK_RV C_DigestUpdate(CK_SESSION_HANDLE handle, CK_BYTE *in, CK_ULONG len)
{
	return session_call(handle, operation_absorb, NCR_OP_DIGEST, in, len);
}

CK_RV C_DigestKey(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE key)
{
	return session_call(handle, operation_absorb_key, key);
}

CK_RV C_DigestFinal(CK_SESSION_HANDLE handle, CK_BYTE *out, CK_ULONG *room)
{
	return session_call(handle, operation_produce, NCR_OP_DIGEST, STEP_FINAL,
			    IO(NULL, 0, out, room));
}

CK_RV C_SignInit(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key)
{
	return session_call(handle, operation_init, NCR_OP_SIGN, mechanism, key);
}

CK_RV C_Sign(CK_SESSION_HANDLE handle, CK_BYTE *in, CK_ULONG len, CK_BYTE *out, CK_ULONG *room)
{
	return session_call(handle, operation_produce, NCR_OP_SIGN, STEP_ONCE,
			    IO(in, len, out, room));
}

CK_RV C_SignUpdate(CK_SESSION_HANDLE handle, CK_BYTE *in, CK_ULONG len)
{
	return session_call(handle, operation_absorb, NCR_OP_SIGN, in, len);
}

CK_RV C_SignFinal(CK_SESSION_HANDLE handle, CK_BYTE *out, CK_ULONG *room)
{
	return session_call(handle, operation_produce, NCR_OP_SIGN, STEP_FINAL,
			    IO(NULL, 0, out, room));
}

CK_RV C_VerifyInit(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key)
{
	return session_call(handle, operation_init, NCR_OP_VERIFY, mechanism, key);
}

CK_RV C_Verify(CK_SESSION_HANDLE handle, CK_BYTE *in, CK_ULONG len, CK_BYTE *sig, CK_ULONG sig_len)
{
	return session_call(handle, operation_verify, STEP_ONCE,
			    IO(in, len, NULL, NULL), sig, sig_len);
}

CK_RV C_VerifyUpdate(CK_SESSION_HANDLE handle, CK_BYTE *in, CK_ULONG len)
{
	return session_call(handle, operation_absorb, NCR_OP_VERIFY, in, len);
}

CK_RV C_VerifyFinal(CK_SESSION_HANDLE handle, CK_BYTE *sig, CK_ULONG sig_len)
{
	return session_call(handle, operation_verify, STEP_FINAL,
			    IO(NULL, 0, NULL, NULL), sig, sig_len);
}

CK_RV C_VerifySignatureInit(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key,
			    CK_BYTE *sig, CK_ULONG sig_len)
{
	return session_call(handle, operation_expect, mechanism, key, sig, sig_len);
}

CK_RV C_VerifySignature(CK_SESSION_HANDLE handle, CK_BYTE *in, CK_ULONG len)
{
	return session_call(handle, operation_verify_expected, STEP_ONCE, IO(in, len, NULL, NULL));
}

CK_RV C_VerifySignatureUpdate(CK_SESSION_HANDLE handle, CK_BYTE *in, CK_ULONG len)
{
	return C_VerifyUpdate(handle, in, len);
}

CK_RV C_VerifySignatureFinal(CK_SESSION_HANDLE handle)
{
	return session_call(handle, operation_verify_expected, STEP_FINAL, IO(NULL, 0, NULL, NULL));
}
