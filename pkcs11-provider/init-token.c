// SPDX-License-Identifier: LGPL-2.1-or-later
/* C_InitToken() makes a named token in the free slot, or empties one that there is. */
#include <string.h>
#include <unistd.h>

#include "error.h"
#include "log.h"
#include "module.h"
#include "slot.h"
#include "stores.h"

/* Some programs end it with a zero byte, though the standard pads it with blanks. */
static void read_label(char *label, const CK_UTF8CHAR *padded)
{
	size_t len = strnlen((const char *)padded, NCR_MAX_TOKEN_LABEL);

	while (len && padded[len - 1] == ' ')
		len--;
	memcpy(label, padded, len);
}

static CK_RV check_unique(const struct slot *own, const char *label)
{
	for (const struct slot *slot = slot_scan(); slot; slot = slot->next) {
		if (slot != own && slot->store && slot->is_listed && !strcmp(slot->named.label, label)) {
			log_message("there is a token called %s already", label);
			return CKR_ARGUMENTS_BAD;
		}
	}
	return CKR_OK;
}

static CK_RV make_token(struct slot *slot, const struct ncr_named *wanted, const CK_UTF8CHAR *pin,
			CK_ULONG len)
{
	struct ncr_store *stores[NCR_MAX_STORES];

	return error_code(stores_get_locked(stores), IN_TOKEN) ?:
	       error_code(ncr_named_create(stores[0], wanted, pin, len, &slot->store), IN_TOKEN);
}

static int remove_object(void *store, struct ncr_object *object,
			 const char *path __attribute__((unused)), int error)
{
	int err = object ? ncr_store_remove(store, object) : error;

	ncr_object_free(object);
	return err == -ENOENT ? 0 : err;
}

/* The label comes first, so that a bad one loses nothing. */
static CK_RV empty_token(struct slot *slot, const char *label, const CK_UTF8CHAR *pin, CK_ULONG len)
{
	struct ncr_store *store = slot->store;
	int err = ncr_named_check_pin(store, NCR_PIN_SO, pin, len);

	if (err == -ENOKEY) {
		log_message("the token %s has no SO PIN, so only 'ncrtool token delete' empties it",
			    slot->named.label);
		return CKR_PIN_INCORRECT;
	}
	return error_code(err ?: ncr_named_rename(store, label) ?:
			  ncr_store_find(store, 0, NULL, 0, NULL, 0, remove_object, store) ?:
			  ncr_named_set_pin(store, NCR_PIN_USER, NULL, 0), IN_TOKEN);
}

static CK_RV init_token(struct slot *slot, const CK_UTF8CHAR *pin, CK_ULONG len,
			const CK_UTF8CHAR *label)
{
	struct ncr_named wanted = { .owner = geteuid(), .group = getegid() };

	if (!pin || !label)
		return CKR_ARGUMENTS_BAD;
	if (slot->id < FIXED_SLOTS) {
		log_message("the token in slot %lu is built in; initialize the last slot, which is free",
			    slot->id);
		return CKR_TOKEN_WRITE_PROTECTED;
	}
	if (slot->sessions)
		return CKR_SESSION_EXISTS;
	read_label(wanted.label, label);
	return check_unique(slot, wanted.label) ?:
	       (slot->store ? empty_token(slot, wanted.label, pin, len) :
			      make_token(slot, &wanted, pin, len)) ?:
	       slot_refresh(slot);
}

CK_RV C_InitToken(CK_SLOT_ID id, CK_UTF8CHAR *pin, CK_ULONG len, CK_UTF8CHAR *label)
{
	struct slot *slot;
	CK_RV rv = slot_enter(id, &slot);

	if (rv)
		return rv;
	rv = init_token(slot, pin, len, label);
	module_unlock();
	return rv;
}
