// SPDX-License-Identifier: LGPL-2.1-or-later
/* The steps by which every new object comes to be, and C_CreateObject(). */
#include <ncr/der.h>

#include "create.h"
#include "handle.h"
#include "login.h"
#include "module.h"
#include "policy.h"
#include "record.h"
#include "stores.h"

CK_RV create_check(const struct p11_session *session, const struct template *template,
		   enum template_purpose purpose, CK_OBJECT_CLASS class, enum ncr_type type)
{
	if (template_bool(template, CKA_TOKEN, false) && !session->writable)
		return CKR_SESSION_READ_ONLY;
	return login_check_trust(session, template) ?:
	       template_check_new(template, purpose, class, type);
}

CK_RV create_describe_secret(const struct p11_session *session, const struct template *template,
			     const struct key_type *type, bool needs_size,
			     struct ncr_params *params)
{
	ncr_params_set_u32(params, NCR_ATTR_TYPE, key_type_first(type));
	return create_check(session, template, FOR_MAKE, CKO_SECRET_KEY, key_type_first(type)) ?:
	       template_to_bits(template, CKA_VALUE_LEN, 8,
				needs_size && type->min_bits != type->max_bits, params);
}

CK_RV create_seal_data(struct ncr_object *record)
{
	return error_code(handle_with_room(ncr_object_seal(record, module_ncr())), IN_LOAD);
}

/* Seals @key into the record. It is loaded again at its first use, as any stored key is. */
static CK_RV prepare_for_store(const struct p11_session *session, struct ncr_object *record,
			       int key, struct ncr_store **store)
{
	struct ncr_store *stores[NCR_MAX_STORES];
	CK_RV rv = error_code(stores_get(session->slot, stores), IN_STORE);

	*store = stores[0];
	if (!rv && key)
		rv = error_code(ncr_object_set_key(record, module_ncr(), key), IN_LOAD);
	if (!rv)
		rv = create_seal_data(record);
	if (!rv && session->slot->id != SLOT_MAIN && !session->slot->store)
		rv = record_set_numbers(record, RECORD_SLOT, &session->slot->id, 1);
	return rv;
}

CK_RV create_from_record(const struct p11_session *session, bool token, struct ncr_object *record,
			 int key, struct object **object)
{
	struct ncr_store *store;
	CK_RV rv;

	if (token) {
		rv = prepare_for_store(session, record, key, &store);
		if (key)
			ncr_key_close(module_ncr(), key);
		if (!rv)
			return object_from_store(session->slot, store, record, object);
		ncr_object_free(record);
		return rv;
	}
	rv = object_new(record, key, object);
	if (!rv) {
		(*object)->session = session->handle;
		(*object)->slot = session->slot;
	}
	return rv;
}

/* The kernel guards nothing in a public key, so the record alone says what it has given up. */
CK_RV create_drop_uses(const struct template *template, struct ncr_object *record)
{
	CK_ULONG dropped = record_get_number(record, RECORD_DROPPED) | policy_denied(template);

	return dropped ? record_set_numbers(record, RECORD_DROPPED, &dropped, 1) : CKR_OK;
}

static CK_RV fill_record(const struct template *template, CK_OBJECT_CLASS class,
			 enum ncr_type type, int key, struct ncr_object *record)
{
	CK_RV rv = record ? template_to_record(template, class, type, record) : CKR_HOST_MEMORY;

	/* Recorded, since data that was stored without the attribute is public. */
	if (!rv && class == CKO_DATA && !template_find(template, CKA_PRIVATE))
		rv = record_set(record, CKA_PRIVATE, &(CK_BBOOL){ CK_TRUE }, sizeof(CK_BBOOL));
	if (rv || class != CKO_PUBLIC_KEY)
		return rv;
	return error_code(ncr_object_set_key(record, module_ncr(), key), IN_LOAD) ?:
	       create_drop_uses(template, record);
}

CK_RV create_object(const struct p11_session *session, const struct template *template,
		    CK_OBJECT_CLASS class, enum ncr_type type, int key, struct object **object)
{
	struct ncr_object *record = ncr_object_new(object_kind(class));
	CK_RV rv = fill_record(template, class, type, key, record);
	int taken = class == CKO_PUBLIC_KEY ? 0 : key;

	if (rv) {
		ncr_object_free(record);
		if (taken)
			ncr_key_close(module_ncr(), taken);
		return rv;
	}
	rv = create_from_record(session, template_bool(template, CKA_TOKEN, false), record, taken,
				object) ?:
	     template_check_made(template, *object);
	if (!rv)
		policy_log_left_out(template, *object);
	return rv;
}

static void create_withdraw(struct object *const *objects, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		handle_remove(objects[i]->handle);
		if (objects[i]->store)
			ncr_store_remove(objects[i]->store, objects[i]->record);
	}
}

CK_RV create_publish(struct object *const *objects, size_t count, CK_OBJECT_HANDLE *handles)
{
	struct ncr_object *records[MAX_CREATED];
	struct ncr_store *store = NULL;
	size_t stored = 0;
	CK_RV rv = CKR_OK;

	for (size_t i = 0; i < count; i++) {
		if (objects[i]->slot && !object_is_visible(objects[i], objects[i]->slot))
			return CKR_USER_NOT_LOGGED_IN;
		if (objects[i]->store) {
			store = objects[i]->store;
			records[stored++] = objects[i]->record;
		}
	}
	if (store)
		rv = error_code(ncr_store_add(store, records, stored, 0), IN_STORE);
	if (rv)
		return rv == CKR_OBJECT_HANDLE_INVALID ? CKR_DEVICE_ERROR : rv;

	for (size_t i = 0; i < count && !rv; i++)
		rv = handle_add(objects[i], &handles[i]);
	if (rv)
		create_withdraw(objects, count);
	return rv;
}

CK_RV create_one(const struct p11_session *session, const struct template *template,
		 CK_OBJECT_CLASS class, enum ncr_type type, int key, CK_OBJECT_HANDLE *handle)
{
	struct object *object scoped_object = NULL;

	return create_object(session, template, class, type, key, &object) ?:
	       create_publish(&object, 1, handle);
}

static uint32_t import_flags(const struct template *template, CK_OBJECT_CLASS class,
			     const struct key_type *type)
{
	if (class == CKO_SECRET_KEY)
		return policy_for_secret(template, type,
					 template_find(template, CKA_VALUE)->ulValueLen * 8, 0);
	return policy_for_half(template, class, type);
}

static CK_RV import_key(const struct p11_session *session, const struct template *template,
			CK_OBJECT_CLASS class, CK_OBJECT_HANDLE *handle)
{
	struct ncr_params *params scoped_params = ncr_params_new();
	const struct key_type *type;
	CK_RV rv;
	int key;

	rv = params ? template_key_type(template, NULL, &type) : CKR_HOST_MEMORY;
	if (rv)
		return rv;
	if ((class == CKO_SECRET_KEY) != !!(type->types & TYPES_SECRET))
		return CKR_TEMPLATE_INCONSISTENT;
	rv = create_check(session, template, FOR_CREATE, class, key_type_first(type)) ?:
	     template_to_components(template, class, key_type_first(type), params);
	if (rv)
		return rv;

	policy_set(params, import_flags(template, class, type));
	if (class != CKO_PUBLIC_KEY)
		policy_set_holder(params, session->slot);
	key = handle_with_room(ncr_key_import(module_ncr(), params));
	if (key < 0) {
		rv = error_code(key, IN_MAKE);
		/* Here it is the key's type that is off: the call has no mechanism. */
		return rv == CKR_MECHANISM_INVALID ? CKR_ATTRIBUTE_VALUE_INVALID : rv;
	}
	rv = create_one(session, template, class, key_type_first(type), key, handle);
	if (class == CKO_PUBLIC_KEY)
		ncr_key_close(module_ncr(), key);
	return rv;
}

static bool is_x509(const struct template *template)
{
	const CK_ATTRIBUTE *der = template_find(template, CKA_VALUE);
	CK_CERTIFICATE_TYPE type = CKC_X_509;
	const uint8_t *start;

	template_number(template, CKA_CERTIFICATE_TYPE, &type);
	return type == CKC_X_509 && der->ulValueLen &&
	       ncr_der_cert_field(der->pValue, der->ulValueLen, NCR_CERT_PUBLIC_KEY, &start) >= 0;
}

static CK_RV p11_create(struct p11_session *session, const struct template *template,
			CK_OBJECT_HANDLE *handle)
{
	CK_OBJECT_CLASS class;
	CK_RV rv;

	if (!handle)
		return CKR_ARGUMENTS_BAD;
	rv = template_readable(template) ?: template_number(template, CKA_CLASS, &class);
	if (rv)
		return rv;
	if (!object_kind(class))
		return CKR_ATTRIBUTE_VALUE_INVALID;
	if (class != CKO_DATA && class != CKO_CERTIFICATE)
		return import_key(session, template, class, handle);

	rv = create_check(session, template, FOR_CREATE, class, 0);
	if (rv)
		return rv;
	if (class == CKO_CERTIFICATE && !is_x509(template))
		return CKR_ATTRIBUTE_VALUE_INVALID;
	return create_one(session, template, class, 0, 0, handle);
}

CK_RV C_CreateObject(CK_SESSION_HANDLE handle, CK_ATTRIBUTE *attrs, CK_ULONG count,
		     CK_OBJECT_HANDLE *object)
{
	return session_call(handle, p11_create, TEMPLATE(attrs, count), object);
}
