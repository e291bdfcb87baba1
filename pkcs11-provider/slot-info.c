// SPDX-License-Identifier: LGPL-2.1-or-later
/* The calls that list and describe slots, tokens and mechanisms. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "mechanism.h"
#include "module.h"
#include "output.h"
#include "presence.h"
#include "slot.h"

static const struct texts {
	const char *label;
	const char *serial;
	const char *description;
} fixed_texts[FIXED_SLOTS] = {
	[SLOT_MAIN] = { "NCR", "0", "Kernel keys" },
	[SLOT_EXTRA] = { "NCR-extra", "1", "Kernel keys: pairs other than RSA and EC" },
	[SLOT_GATED] = { "NCR-gated", "2", "Token-gated keys" },
	[SLOT_GATED_EXTRA] = {
		"NCR-gated-extra", "3", "Token-gated keys: pairs other than RSA and EC" },
};

static const struct texts *texts_of(const struct slot *slot)
{
	static const struct texts named = { NULL, NULL, "Kernel keys: a named token" };
	static const struct texts unused = { "", "", "Kernel keys: free for a new token" };

	if (slot->id < FIXED_SLOTS)
		return &fixed_texts[slot->id];
	return slot->store ? &named : &unused;
}

static CK_RV list_slots(bool with_token, CK_SLOT_ID *list, CK_ULONG *count)
{
	bool connected = module_connect(), present = connected && with_token && presence_check();
	const struct slot *first = slot_scan(), *slot;
	size_t found = 0;
	CK_SLOT_ID *ids;
	CK_RV rv;

	for (slot = first; slot; slot = slot->next)
		found++;
	ids = calloc(found + 1, sizeof(*ids));
	if (!ids)
		return CKR_HOST_MEMORY;
	for (slot = first, found = 0; slot; slot = slot->next) {
		if (slot->is_listed && (!with_token || (slot_is_gated(slot) ? present : connected)))
			ids[found++] = slot->id;
	}
	rv = output_array(list, count, ids, found, sizeof(*list));
	free(ids);
	return rv;
}

CK_RV C_GetSlotList(CK_BBOOL with_token, CK_SLOT_ID *list, CK_ULONG *count)
{
	CK_RV rv = module_enter();

	if (rv)
		return rv;
	rv = list_slots(with_token, list, count);
	module_unlock();
	return rv;
}

CK_RV C_GetSlotInfo(CK_SLOT_ID id, CK_SLOT_INFO *info)
{
	struct slot *slot;
	CK_RV rv = slot_enter(id, &slot);

	if (rv == CKR_TOKEN_NOT_PRESENT)
		module_lock();
	else if (rv)
		return rv;
	if (info) {
		*info = (CK_SLOT_INFO){
			/* The standard lets only a removable token be absent. */
			.flags = (rv || slot_is_gated(slot) ? CKF_REMOVABLE_DEVICE : 0) |
				 (rv ? 0 : CKF_TOKEN_PRESENT),
			.hardwareVersion = MODULE_VERSION,
			.firmwareVersion = MODULE_VERSION,
		};
		module_text(info->slotDescription, sizeof(info->slotDescription),
			    texts_of(slot)->description);
		module_text(info->manufacturerID, sizeof(info->manufacturerID), MODULE_MANUFACTURER);
	}
	module_unlock();
	return info ? CKR_OK : CKR_ARGUMENTS_BAD;
}

static CK_FLAGS token_flags(const struct slot *slot)
{
	if (slot_is_free(slot))
		return 0;
	/* Some programs log in unasked. The last flag keeps them from prompting for a PIN. */
	if (!slot_has_pin(slot))
		return CKF_TOKEN_INITIALIZED | CKF_USER_PIN_INITIALIZED |
		       CKF_PROTECTED_AUTHENTICATION_PATH;
	return CKF_TOKEN_INITIALIZED | CKF_LOGIN_REQUIRED |
	       (slot->named.has_pin[NCR_PIN_USER] ? CKF_USER_PIN_INITIALIZED : 0);
}

static CK_RV describe_token(const struct slot *slot, CK_TOKEN_INFO *info)
{
	const struct texts *texts = texts_of(slot);
	char serial[sizeof(info->serialNumber) + 1];

	if (!info)
		return CKR_ARGUMENTS_BAD;

	*info = (CK_TOKEN_INFO){
		.flags = CKF_RNG | token_flags(slot),
		.ulMaxSessionCount = CK_EFFECTIVELY_INFINITE,
		.ulSessionCount = slot->sessions,
		.ulMaxRwSessionCount = CK_EFFECTIVELY_INFINITE,
		.ulRwSessionCount = slot->writable,
		.ulMaxPinLen = NCR_MAX_PIN,
		.ulMinPinLen = slot_has_pin(slot) || slot_is_free(slot),
		.ulTotalPublicMemory = CK_UNAVAILABLE_INFORMATION,
		.ulFreePublicMemory = CK_UNAVAILABLE_INFORMATION,
		.ulTotalPrivateMemory = CK_UNAVAILABLE_INFORMATION,
		.ulFreePrivateMemory = CK_UNAVAILABLE_INFORMATION,
		.hardwareVersion = MODULE_VERSION,
		.firmwareVersion = MODULE_VERSION,
	};
	snprintf(serial, sizeof(serial), "%016" PRIx64, slot->named.serial);
	module_text(info->label, sizeof(info->label), texts->label ?: slot->named.label);
	module_text(info->manufacturerID, sizeof(info->manufacturerID), MODULE_MANUFACTURER);
	module_text(info->model, sizeof(info->model), "ncr.ko");
	module_text(info->serialNumber, sizeof(info->serialNumber), texts->serial ?: serial);
	module_text(info->utcTime, sizeof(info->utcTime), "");
	return CKR_OK;
}

CK_RV C_GetTokenInfo(CK_SLOT_ID id, CK_TOKEN_INFO *info)
{
	struct slot *slot;
	CK_RV rv = slot_enter(id, &slot);

	if (rv)
		return rv;
	rv = describe_token(slot, info);
	module_unlock();
	return rv;
}

CK_RV C_GetMechanismList(CK_SLOT_ID id, CK_MECHANISM_TYPE *list, CK_ULONG *count)
{
	CK_MECHANISM_TYPE types[MAX_MECHANISMS];
	struct slot *slot;
	CK_RV rv = slot_enter(id, &slot);
	size_t found;

	if (rv)
		return rv;
	found = mechanism_list(types);
	module_unlock();
	return output_array(list, count, types, found, sizeof(*list));
}

CK_RV C_GetMechanismInfo(CK_SLOT_ID id, CK_MECHANISM_TYPE type, CK_MECHANISM_INFO *info)
{
	struct slot *slot;
	CK_RV rv = slot_enter(id, &slot);

	if (rv)
		return rv;
	rv = info ? mechanism_describe(type, info) : CKR_ARGUMENTS_BAD;
	module_unlock();
	return rv;
}
