// SPDX-License-Identifier: LGPL-2.1-or-later
/* Copying, changing and destroying objects. A key's flags only ever narrow. */
#include "create.h"
#include "handle.h"
#include "login.h"
#include "module.h"
#include "policy.h"

/* How often a change is tried again after losing a race with another thread or process. */
#define MAX_TRIES 100
#define CKR_LOST_RACE CKR_VENDOR_DEFINED

/* A new kernel key with the template applied; zero if the sealed one in the record will do. */
static CK_RV changed_key(struct object *old, const struct template *template, bool token, int *key)
{
	uint32_t flags = ncr_params_get_u32(old->info, NCR_ATTR_FLAGS);
	int source;
	CK_RV rv;

	if (token && old->store && policy_narrowed(flags, template) == flags)
		return CKR_OK;
	rv = object_key(old, &source);
	if (rv)
		return rv;
	*key = policy_narrow(source, flags, template);
	return object_error(old, *key, IN_MAKE);
}

/* What a changed object is made of, as create_from_record() takes it. */
static CK_RV modify_apply(struct object *old, const struct template *template, bool token,
			  struct ncr_object **record, int *key)
{
	CK_RV rv;

	*key = 0;
	*record = ncr_object_dup(old->record);
	if (!*record)
		return CKR_HOST_MEMORY;
	rv = template_to_record(template, old->class, old->type, *record);
	if (!rv && old->class == CKO_PUBLIC_KEY)
		rv = create_drop_uses(template, *record);
	if (!rv && object_has_secret(old))
		rv = changed_key(old, template, token, key);
	if (rv)
		ncr_object_free(*record);
	return rv;
}

/* @token says whether the result is written to a store. */
static CK_RV check_permitted(const struct p11_session *session, struct object *object, bool token,
			     CK_ATTRIBUTE_TYPE permission)
{
	if (token && !session->writable)
		return CKR_SESSION_READ_ONLY;
	return attribute_is_true(object, permission) ? CKR_OK : CKR_ACTION_PROHIBITED;
}

static CK_RV modify_copy(struct p11_session *session, CK_OBJECT_HANDLE handle,
			 const struct template *template, CK_OBJECT_HANDLE *copied)
{
	struct object *old scoped_object = NULL, *new scoped_object = NULL;
	struct ncr_object *record;
	bool token;
	CK_RV rv;
	int key;

	rv = copied ? template_readable(template) ?: handle_get(session->slot, handle, &old) :
		      CKR_ARGUMENTS_BAD;
	if (rv)
		return rv;
	token = template_bool(template, CKA_TOKEN, old->store);
	return check_permitted(session, old, token, CKA_COPYABLE) ?:
	       login_check_trust(session, template) ?:
	       template_check_change(template, FOR_COPY, old) ?:
	       modify_apply(old, template, token, &record, &key) ?:
	       create_from_record(session, token, record, key, &new) ?:
	       create_publish(&new, 1, copied);
}

CK_RV C_CopyObject(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ATTRIBUTE *attrs,
		   CK_ULONG count, CK_OBJECT_HANDLE *copied)
{
	return session_call(handle, modify_copy, object, TEMPLATE(attrs, count), copied);
}

/* The next use of the handle reads the new version, as it would another process's. */
static CK_RV modify_rewrite(const struct object *old, struct ncr_object *record, int key)
{
	CK_RV rv = create_seal_data(record);

	if (key) {
		rv = rv ?: error_code(ncr_object_set_key(record, module_ncr(), key), IN_LOAD);
		ncr_key_close(module_ncr(), key);
	}
	if (!rv) {
		int err = ncr_store_update(old->store, record);

		rv = err == -ESTALE ? CKR_LOST_RACE : error_code(err, IN_STORE);
	}
	ncr_object_free(record);
	return rv;
}

static CK_RV try_set(const struct p11_session *session, CK_OBJECT_HANDLE handle,
		     const struct template *template)
{
	struct object *old scoped_object = NULL, *new scoped_object = NULL;
	struct ncr_object *record;
	CK_RV rv;
	int key;

	rv = handle_get(session->slot, handle, &old) ?:
	     check_permitted(session, old, old->store, CKA_MODIFIABLE) ?:
	     login_check_trust(session, template) ?:
	     template_check_change(template, FOR_SET, old) ?:
	     modify_apply(old, template, old->store, &record, &key);
	if (rv)
		return rv;
	if (old->store)
		return modify_rewrite(old, record, key);
	return object_new(record, key, &new) ?: handle_replace(old, new) ? CKR_OK : CKR_LOST_RACE;
}

static CK_RV modify_set(struct p11_session *session, CK_OBJECT_HANDLE handle,
			const struct template *template)
{
	for (int tries = 0; tries < MAX_TRIES; tries++) {
		CK_RV rv = template_readable(template) ?: try_set(session, handle, template);

		if (rv != CKR_LOST_RACE)
			return rv;
	}
	return CKR_FUNCTION_FAILED;
}

CK_RV C_SetAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ATTRIBUTE *attrs,
			  CK_ULONG count)
{
	return session_call(handle, modify_set, object, TEMPLATE(attrs, count));
}

static CK_RV modify_destroy(struct p11_session *session, CK_OBJECT_HANDLE handle)
{
	struct object *object scoped_object = NULL;
	CK_RV rv = handle_get(session->slot, handle, &object) ?:
		   check_permitted(session, object, object->store, CKA_DESTROYABLE);

	if (!rv && object->store)
		rv = error_code(ncr_store_remove(object->store, object->record), IN_STORE);
	if (!rv)
		handle_remove(handle);
	return rv;
}

CK_RV C_DestroyObject(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object)
{
	return session_call(handle, modify_destroy, object);
}
