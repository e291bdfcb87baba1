// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Logging in, and changing PINs. A token that has no PIN takes any, and logging in to it grants
 * nothing: the kernel goes by the caller's uid in either case.
 */
#include "error.h"
#include "login.h"
#include "module.h"
#include "slot.h"

struct pin {
	const CK_UTF8CHAR *text;
	CK_ULONG len;
};

static enum ncr_pin pin_of(CK_USER_TYPE user)
{
	return user == CKU_SO ? NCR_PIN_SO : NCR_PIN_USER;
}

static bool is_officer(const struct slot *slot)
{
	bool is;

	module_lock();
	is = slot->logged_in && slot->user == CKU_SO;
	module_unlock();
	return is;
}

CK_RV login_check_trust(const struct p11_session *session, const struct template *template)
{
	return template_bool(template, CKA_TRUSTED, false) && !is_officer(session->slot) ?
	       CKR_ATTRIBUTE_READ_ONLY : CKR_OK;
}

/* It is slow, and so runs without the module's lock. */
static CK_RV check_pin(struct slot *slot, CK_USER_TYPE user, struct pin pin)
{
	bool has_pin;
	CK_RV rv;
	int err;

	module_lock();
	rv = slot_refresh(slot);
	has_pin = slot_has_pin(slot);
	module_unlock();
	if (rv || !has_pin)
		return rv ? CKR_DEVICE_REMOVED : CKR_OK;
	if (!pin.text)
		return CKR_ARGUMENTS_BAD;

	err = ncr_named_check_pin(slot->store, pin_of(user), pin.text, pin.len);
	if (err == -ENOKEY)
		return user == CKU_SO ? CKR_PIN_INCORRECT : CKR_USER_PIN_NOT_INITIALIZED;
	return error_code(err, IN_TOKEN);
}

static CK_RV set_user(struct slot *slot, CK_USER_TYPE user, bool for_real)
{
	CK_RV rv = CKR_OK;

	module_lock();
	if (slot->logged_in)
		rv = slot->user == user ? CKR_USER_ALREADY_LOGGED_IN :
					  CKR_USER_ANOTHER_ALREADY_LOGGED_IN;
	else if (user == CKU_SO && slot->writable != slot->sessions)
		rv = CKR_SESSION_READ_ONLY_EXISTS;
	else if (for_real)
		slot_set_login(slot, true, user);
	module_unlock();
	return rv;
}

static CK_RV log_in(struct p11_session *session, CK_USER_TYPE user, struct pin pin)
{
	struct slot *slot = session->slot;

	if (user == CKU_CONTEXT_SPECIFIC)
		return operation_any(session) ? check_pin(slot, CKU_USER, pin) :
						CKR_OPERATION_NOT_INITIALIZED;
	if (user != CKU_USER && user != CKU_SO)
		return CKR_USER_TYPE_INVALID;
	return set_user(slot, user, false) ?: check_pin(slot, user, pin) ?: set_user(slot, user, true);
}

static CK_RV log_out(struct p11_session *session)
{
	CK_RV rv;

	module_lock();
	rv = session->slot->logged_in ? CKR_OK : CKR_USER_NOT_LOGGED_IN;
	slot_set_login(session->slot, false, CKU_USER);
	module_unlock();
	return rv;
}

static CK_RV store_pin(struct slot *slot, CK_USER_TYPE user, struct pin pin)
{
	CK_RV rv;

	if (!pin.text)
		return CKR_ARGUMENTS_BAD;
	rv = error_code(ncr_named_set_pin(slot->store, pin_of(user), pin.text, pin.len), IN_TOKEN);
	module_lock();
	slot_refresh(slot);
	module_unlock();
	return rv;
}

static CK_RV init_pin(struct p11_session *session, struct pin pin)
{
	if (!session->slot->store)
		return CKR_FUNCTION_NOT_SUPPORTED;
	return is_officer(session->slot) ? store_pin(session->slot, CKU_USER, pin) :
					   CKR_USER_NOT_LOGGED_IN;
}

static CK_RV change_pin(struct p11_session *session, struct pin old, struct pin new)
{
	CK_USER_TYPE user = is_officer(session->slot) ? CKU_SO : CKU_USER;

	if (!session->slot->store)
		return CKR_FUNCTION_NOT_SUPPORTED;
	if (!session->writable)
		return CKR_SESSION_READ_ONLY;
	return check_pin(session->slot, user, old) ?: store_pin(session->slot, user, new);
}

CK_RV C_Login(CK_SESSION_HANDLE handle, CK_USER_TYPE user, CK_UTF8CHAR *pin, CK_ULONG len)
{
	return session_call(handle, log_in, user, (struct pin){ pin, len });
}

CK_RV C_LoginUser(CK_SESSION_HANDLE handle, CK_USER_TYPE user, CK_UTF8CHAR *pin, CK_ULONG len,
		  CK_UTF8CHAR *name __attribute__((unused)), CK_ULONG name_len __attribute__((unused)))
{
	return C_Login(handle, user, pin, len);
}

CK_RV C_Logout(CK_SESSION_HANDLE handle)
{
	return session_call(handle, log_out);
}

CK_RV C_InitPIN(CK_SESSION_HANDLE handle, CK_UTF8CHAR *pin, CK_ULONG len)
{
	return session_call(handle, init_pin, (struct pin){ pin, len });
}

CK_RV C_SetPIN(CK_SESSION_HANDLE handle, CK_UTF8CHAR *old, CK_ULONG old_len, CK_UTF8CHAR *pin,
	       CK_ULONG len)
{
	return session_call(handle, change_pin, (struct pin){ old, old_len }, (struct pin){ pin, len });
}
