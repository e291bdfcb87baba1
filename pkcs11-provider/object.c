// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <unistd.h>

#include "access.h"
#include "attribute.h"
#include "handle.h"
#include "log.h"
#include "module.h"
#include "record.h"

static const enum ncr_kind kinds[] = {
	[CKO_DATA] = NCR_KIND_DATA,
	[CKO_CERTIFICATE] = NCR_KIND_CERT,
	[CKO_PUBLIC_KEY] = NCR_KIND_PUBLIC,
	[CKO_PRIVATE_KEY] = NCR_KIND_KEY,
	[CKO_SECRET_KEY] = NCR_KIND_KEY,
};

enum ncr_kind object_kind(CK_OBJECT_CLASS class)
{
	return class < ARRAY_SIZE(kinds) ? kinds[class] : 0;
}

static bool classify_key(struct object *object)
{
	uint32_t purpose = ncr_params_get_u32(object->info, NCR_ATTR_PURPOSE);
	uint32_t type = ncr_params_get_u32(object->info, NCR_ATTR_TYPE);

	if (type >= 32 || !key_type_among(BIT(type)))
		return false;
	object->type = type;
	object->flags = ncr_params_get_u32(object->info, NCR_ATTR_FLAGS);

	if (object->class == CKO_PUBLIC_KEY)
		object->flags &= ~record_get_number(object->record, RECORD_DROPPED);
	else if (BIT(type) & TYPES_SECRET)
		object->class = CKO_SECRET_KEY;
	else
		object->flags &= ~USE_PUBLIC;
	return purpose == NCR_PURPOSE_GENERAL || purpose == NCR_PURPOSE_WRAPPING;
}

static bool object_classify(struct object *object)
{
	while (object_kind(object->class) != ncr_object_kind(object->record)) {
		if (++object->class == ARRAY_SIZE(kinds))
			return false;
	}
	if (object->class == CKO_DATA || object->class == CKO_CERTIFICATE)
		return true;
	object->info = object->own_info ?: ncr_object_info(object->record);
	return object->info && classify_key(object);
}

static void object_free(struct object *object)
{
	object_unload(object);
	ncr_params_free(object->own_info);
	ncr_object_free(object->record);
	free(object);
}

CK_RV object_new(struct ncr_object *record, int key, struct object **made)
{
	struct object *object = record ? calloc(1, sizeof(*object)) : NULL;
	CK_RV rv = CKR_OK;

	if (!object) {
		ncr_object_free(record);
		if (key)
			ncr_key_close(module_ncr(), key);
		return CKR_HOST_MEMORY;
	}
	object->refs = 1;
	object->record = record;
	object->key = key;

	if (key)
		rv = error_code(ncr_key_info(module_ncr(), key, &object->own_info), IN_LOAD);
	if (!rv && !object_classify(object))
		rv = CKR_OBJECT_HANDLE_INVALID;
	if (rv)
		object_free(object);
	else
		*made = object;
	return rv;
}

CK_RV object_from_store(const struct slot *slot, struct ncr_store *store, struct ncr_object *record,
			struct object **object)
{
	CK_RV rv;

	if (!record_valid(record)) {
		log_message("%s has attributes that are damaged or need a newer ncr-pkcs11.so",
			    ncr_object_path(record));
		ncr_object_free(record);
		return CKR_OBJECT_HANDLE_INVALID;
	}
	rv = object_new(record, 0, object);
	if (!rv) {
		(*object)->store = store;
		(*object)->slot = slot && slot->store ? slot : NULL;
	}
	return rv;
}

bool object_is_visible(struct object *object, const struct slot *slot)
{
	if (object->slot != slot && (slot->store || (object->slot && object->slot->store)))
		return false;
	return !slot->is_locked || !attribute_is_true(object, CKA_PRIVATE);
}

struct object *object_get(struct object *object)
{
	object->refs++;
	return object;
}

void object_unload(struct object *object)
{
	int key = atomic_exchange(&object->key, 0);

	if (key)
		ncr_key_close(module_ncr(), key);
}

void object_put(struct object *object)
{
	if (object && --object->refs == 0)
		object_free(object);
}

/* Lets the next use load the key again, if it has a record to come from. */
static void forget_key(struct object *object)
{
	if (!object->own_info)
		object->key = 0;
}

/* A child loses a key if its parent closes it too soon, or if it closes every descriptor. */
static void check_inherited_key(struct object *object)
{
	struct ncr_params *info scoped_params = NULL;

	if (object->key && ncr_key_info(module_ncr(), object->key, &info) == -ESTALE)
		forget_key(object);
	object->forks = module_forks();
}

CK_RV object_key(struct object *object, int *key)
{
	int loaded;

	if (object->forks != module_forks())
		check_inherited_key(object);
	*key = object->key;
	if (*key)
		return CKR_OK;

	loaded = handle_with_room(ncr_object_load(object->record, module_ncr()));
	if (loaded < 0)
		return object_error(object, loaded, IN_LOAD);

	object->loader = geteuid();
	if (atomic_compare_exchange_strong(&object->key, key, loaded))
		*key = loaded;
	else
		ncr_key_close(module_ncr(), loaded);
	return CKR_OK;
}

CK_RV object_error(struct object *object, long result, enum error_context context)
{
	CK_RV rv = error_code(result, context);

	if (result == -ESTALE && object)
		forget_key(object);
	if (result == -EACCES && object) {
		size_t len;
		const uint8_t *label = ncr_object_get(object->record, NCR_FIELD_LABEL, &len);

		access_explain(object->store, label, len);
	}
	return rv;
}
