// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The caller's uid is the credential, so any PIN is right and logging in grants
 * nothing. The state is kept only because programs read it back.
 */
#include "module.h"
#include "session.h"

static CK_RV set_user(struct token *token, CK_USER_TYPE user)
{
	if (token->logged_in)
		return token->user == user ? CKR_USER_ALREADY_LOGGED_IN :
					     CKR_USER_ANOTHER_ALREADY_LOGGED_IN;
	if (user == CKU_SO && token->writable != token->sessions)
		return CKR_SESSION_READ_ONLY_EXISTS;
	token->logged_in = true;
	token->user = user;
	return CKR_OK;
}

static CK_RV log_in(struct p11_session *session, CK_USER_TYPE user)
{
	CK_RV rv;

	if (user == CKU_CONTEXT_SPECIFIC)
		return operation_any(session) ? CKR_OK : CKR_OPERATION_NOT_INITIALIZED;
	if (user != CKU_USER && user != CKU_SO)
		return CKR_USER_TYPE_INVALID;
	module_lock();
	rv = set_user(&session_tokens[session->slot], user);
	module_unlock();
	return rv;
}

static CK_RV log_out(struct p11_session *session)
{
	struct token *token = &session_tokens[session->slot];
	CK_RV rv;

	module_lock();
	rv = token->logged_in ? CKR_OK : CKR_USER_NOT_LOGGED_IN;
	token->logged_in = false;
	module_unlock();
	return rv;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

CK_RV C_Login(CK_SESSION_HANDLE handle, CK_USER_TYPE user, CK_UTF8CHAR *pin, CK_ULONG pin_len)
{
	return session_call(handle, log_in, user);
}

CK_RV C_LoginUser(CK_SESSION_HANDLE handle, CK_USER_TYPE user, CK_UTF8CHAR *pin, CK_ULONG pin_len,
		  CK_UTF8CHAR *name, CK_ULONG name_len)
{
	return session_call(handle, log_in, user);
}

CK_RV C_Logout(CK_SESSION_HANDLE handle)
{
	return session_call(handle, log_out);
}
