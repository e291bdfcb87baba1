// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which slots there are. A token needs /dev/ncr, and a gated one the user's token too. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "error.h"
#include "log.h"
#include "module.h"
#include "presence.h"
#include "slot.h"
#include "stores.h"

/* As in SoftHSM, so that a token which came from there keeps its slot. */
#define SERIAL_TO_ID	0x7fffffff

/* All under the module's lock. The others follow these, with the free one last. */
static struct slot fixed[FIXED_SLOTS] = {
	{ SLOT_MAIN, .is_listed = true, .next = &fixed[SLOT_EXTRA] },
	{ SLOT_EXTRA, .is_listed = true, .next = &fixed[SLOT_GATED] },
	{ SLOT_GATED, .is_listed = true, .next = &fixed[SLOT_GATED_EXTRA] },
	{ SLOT_GATED_EXTRA, .is_listed = true },
};

#define for_each_slot(slot) for (struct slot *slot = fixed; slot; slot = slot->next)

static struct slot *slot_with_id(CK_SLOT_ID id)
{
	for_each_slot(slot) {
		if (slot->id == id)
			return slot;
	}
	return NULL;
}

/* It gets the first id from @id on that is not taken. */
static struct slot *slot_add(CK_SLOT_ID id)
{
	struct slot *slot = calloc(1, sizeof(*slot)), *last = fixed;

	if (!slot)
		return NULL;
	while (slot_with_id(id))
		id++;
	while (last->next && !slot_is_free(last->next))
		last = last->next;
	slot->id = id;
	slot->is_listed = true;
	slot->next = last->next;
	last->next = slot;
	return slot;
}

static int slot_note_token(void *arg __attribute__((unused)), struct ncr_store *token)
{
	struct ncr_named named;
	int err = ncr_named_describe(token, &named);
	struct slot *added;

	if (err && err != -EACCES && err != -ENOENT)
		log_message("%s", ncr_error());
	for_each_slot(slot) {
		if (slot->store && !strcmp(ncr_store_path(slot->store), ncr_store_path(token))) {
			slot->is_listed = !err;
			err = -EEXIST;
		}
	}
	added = err ? NULL : slot_add(MAX(named.serial & SERIAL_TO_ID, FIXED_SLOTS + 1UL));
	if (added) {
		added->store = token;
		added->named = named;
	} else {
		ncr_store_close(token);
	}
	return 0;
}

struct slot *slot_scan(void)
{
	struct ncr_store *stores[NCR_MAX_STORES];
	int count = stores_get_locked(stores);
	bool has_free = false;

	for_each_slot(slot) {
		slot->is_listed = !slot->store;
		has_free |= slot_is_free(slot);
	}
	if (!has_free)
		slot_add(FIXED_SLOTS);
	/* A store that cannot be read is reported by the first search. */
	for (int i = 0; i < count; i++)
		ncr_named_list(stores[i], slot_note_token, NULL);
	return fixed;
}

/* A server's worker may know its slot from before it called C_Finalize(). */
struct slot *slot_find(CK_SLOT_ID id)
{
	if (!slot_with_id(id))
		slot_scan();
	return slot_with_id(id);
}

bool slot_has_pin(const struct slot *slot)
{
	return slot->named.has_pin[NCR_PIN_SO] || slot->named.has_pin[NCR_PIN_USER];
}

void slot_set_login(struct slot *slot, bool logged_in, CK_USER_TYPE user)
{
	slot->logged_in = logged_in;
	slot->user = user;
	slot->is_locked = slot_has_pin(slot) && !(logged_in && user == CKU_USER);
}

CK_RV slot_refresh(struct slot *slot)
{
	int err = slot->store ? ncr_named_describe(slot->store, &slot->named) : 0;

	if (err) {
		log_message("%s", ncr_error());
		return err == -ENOMEM ? CKR_HOST_MEMORY : CKR_TOKEN_NOT_PRESENT;
	}
	slot->owner = slot->named.owner;
	slot_set_login(slot, slot->logged_in, slot->user);
	return CKR_OK;
}

CK_RV slot_enter(CK_SLOT_ID id, struct slot **slot)
{
	CK_RV rv = module_enter();

	if (rv)
		return rv;
	*slot = slot_find(id);
	if (!*slot)
		rv = CKR_SLOT_ID_INVALID;
	else if (!module_connect() || (slot_is_gated(*slot) && !presence_check()))
		rv = CKR_TOKEN_NOT_PRESENT;
	else
		rv = slot_refresh(*slot);
	if (rv)
		module_unlock();
	return rv;
}

void slot_forget_all(void)
{
	struct slot *last = &fixed[FIXED_SLOTS - 1];

	while (last->next) {
		struct slot *slot = last->next;

		last->next = slot->next;
		ncr_store_close(slot->store);
		free(slot);
	}
}
