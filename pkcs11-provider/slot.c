// SPDX-License-Identifier: LGPL-2.1-or-later
/* The slots. A token is present if /dev/ncr opens; a gated one needs the user's token too. */
#include "mechanism.h"
#include "module.h"
#include "output.h"
#include "presence.h"
#include "session.h"
#include "slot.h"

#define MAX_PIN 255

static const struct {
	const char *label;
	const char *serial;
	const char *description;
} slots[SLOT_COUNT] = {
	[SLOT_MAIN] = { "NCR", "0", "Kernel keys" },
	[SLOT_EXTRA] = { "NCR-extra", "1", "Kernel keys: pairs other than RSA and EC" },
	[SLOT_GATED] = { "NCR-gated", "2", "Token-gated keys" },
	[SLOT_GATED_EXTRA] = {
		"NCR-gated-extra", "3", "Token-gated keys: pairs other than RSA and EC" },
};

CK_RV slot_enter(CK_SLOT_ID slot)
{
	CK_RV rv = module_enter();

	if (rv)
		return rv;
	if (slot >= SLOT_COUNT)
		rv = CKR_SLOT_ID_INVALID;
	else if (!module_connect() || (slot_is_gated(slot) && !presence_check()))
		rv = CKR_TOKEN_NOT_PRESENT;
	if (rv)
		module_unlock();
	return rv;
}

/* As slot_enter(), for a caller that has no use for the lock. */
static CK_RV slot_check(CK_SLOT_ID slot)
{
	CK_RV rv = slot_enter(slot);

	if (!rv)
		module_unlock();
	return rv;
}

CK_RV C_GetSlotList(CK_BBOOL with_token, CK_SLOT_ID *list, CK_ULONG *count)
{
	static const CK_SLOT_ID ids[SLOT_COUNT] = {
		SLOT_MAIN, SLOT_EXTRA, SLOT_GATED, SLOT_GATED_EXTRA,
	};
	CK_RV rv = slot_check(SLOT_MAIN);
	size_t listed = SLOT_COUNT;

	if (rv && rv != CKR_TOKEN_NOT_PRESENT)
		return rv;
	if (with_token && rv)
		listed = 0;
	else if (with_token && slot_check(SLOT_GATED))
		listed = SLOT_GATED;
	return output_array(list, count, ids, listed, sizeof(*list));
}

CK_RV C_GetSlotInfo(CK_SLOT_ID slot, CK_SLOT_INFO *info)
{
	CK_RV rv = slot_check(slot);

	if (rv && rv != CKR_TOKEN_NOT_PRESENT)
		return rv;
	if (!info)
		return CKR_ARGUMENTS_BAD;
	*info = (CK_SLOT_INFO){
		/* The standard lets only a removable token be absent. */
		.flags = (rv || slot_is_gated(slot) ? CKF_REMOVABLE_DEVICE : 0) |
			 (rv ? 0 : CKF_TOKEN_PRESENT),
		.hardwareVersion = MODULE_VERSION,
		.firmwareVersion = MODULE_VERSION,
	};
	module_text(info->slotDescription, sizeof(info->slotDescription), slots[slot].description);
	module_text(info->manufacturerID, sizeof(info->manufacturerID), MODULE_MANUFACTURER);
	return CKR_OK;
}

static CK_RV describe_token(CK_SLOT_ID slot, CK_TOKEN_INFO *info)
{
	if (!info)
		return CKR_ARGUMENTS_BAD;
	*info = (CK_TOKEN_INFO){
		.flags = CKF_RNG | CKF_TOKEN_INITIALIZED | CKF_USER_PIN_INITIALIZED,
		.ulMaxSessionCount = CK_EFFECTIVELY_INFINITE,
		.ulSessionCount = session_tokens[slot].sessions,
		.ulMaxRwSessionCount = CK_EFFECTIVELY_INFINITE,
		.ulRwSessionCount = session_tokens[slot].writable,
		.ulMaxPinLen = MAX_PIN,
		.ulTotalPublicMemory = CK_UNAVAILABLE_INFORMATION,
		.ulFreePublicMemory = CK_UNAVAILABLE_INFORMATION,
		.ulTotalPrivateMemory = CK_UNAVAILABLE_INFORMATION,
		.ulFreePrivateMemory = CK_UNAVAILABLE_INFORMATION,
		.hardwareVersion = MODULE_VERSION,
		.firmwareVersion = MODULE_VERSION,
	};
	module_text(info->label, sizeof(info->label), slots[slot].label);
	module_text(info->manufacturerID, sizeof(info->manufacturerID), MODULE_MANUFACTURER);
	module_text(info->model, sizeof(info->model), "ncr.ko");
	module_text(info->serialNumber, sizeof(info->serialNumber), slots[slot].serial);
	module_text(info->utcTime, sizeof(info->utcTime), "");
	return CKR_OK;
}

CK_RV C_GetTokenInfo(CK_SLOT_ID slot, CK_TOKEN_INFO *info)
{
	CK_RV rv = slot_enter(slot);

	if (rv)
		return rv;
	rv = describe_token(slot, info);
	module_unlock();
	return rv;
}

CK_RV C_GetMechanismList(CK_SLOT_ID slot, CK_MECHANISM_TYPE *list, CK_ULONG *count)
{
	CK_MECHANISM_TYPE types[MAX_MECHANISMS];
	CK_RV rv = slot_enter(slot);
	size_t found;

	if (rv)
		return rv;
	found = mechanism_list(types);
	module_unlock();
	return output_array(list, count, types, found, sizeof(*list));
}

CK_RV C_GetMechanismInfo(CK_SLOT_ID slot, CK_MECHANISM_TYPE type, CK_MECHANISM_INFO *info)
{
	CK_RV rv = slot_enter(slot);

	if (rv)
		return rv;
	rv = info ? mechanism_describe(type, info) : CKR_ARGUMENTS_BAD;
	module_unlock();
	return rv;
}
