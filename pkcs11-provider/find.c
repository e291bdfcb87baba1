// SPDX-License-Identifier: LGPL-2.1-or-later
/* Searches. Each reads the stores afresh, and by their indexes if it has a label or an id. */
#include <ncr/der.h>
#include <stdlib.h>

#include "access.h"
#include "handle.h"
#include "log.h"
#include "module.h"
#include "record.h"
#include "session.h"
#include "stores.h"
#include "template.h"

struct query {
	struct p11_session *session;
	const struct template *template;
	enum ncr_kind kind;		/* zero for all */
	const CK_ATTRIBUTE *label;	/* each NULL if not given */
	const CK_ATTRIBUTE *id;
	struct ncr_store *store;	/* the one being read */
	struct ncr_store *withholder;	/* one with a key that the caller may not use */
	CK_RV rv;
};

void find_end(struct search *search)
{
	free(search->handles);
	*search = (struct search){};
}

static CK_RV add_result(struct search *search, CK_OBJECT_HANDLE handle)
{
	if (search->count == search->room) {
		size_t room = search->room * 2 + 8;
		CK_OBJECT_HANDLE *grown = realloc(search->handles, room * sizeof(*grown));

		if (!grown)
			return CKR_HOST_MEMORY;
		search->handles = grown;
		search->room = room;
	}
	search->handles[search->count++] = handle;
	return CKR_OK;
}

static bool find_matches(struct object *object, const struct template *template)
{
	for (CK_ULONG i = 0; i < template->count; i++) {
		if (!attribute_matches(object, &template->attrs[i]))
			return false;
	}
	return true;
}

static enum ncr_type certified_type(const struct object *cert)
{
	struct ncr_params *key scoped_params = NULL;
	const uint8_t *der, *start;
	ssize_t len;
	size_t size;

	der = ncr_object_get(cert->record, NCR_FIELD_VALUE, &size);
	len = ncr_der_cert_field(der, size, NCR_CERT_PUBLIC_KEY, &start);
	if (len < 0 || ncr_der_decode_public(start, len, &key))
		return 0;
	return ncr_params_get_u32(key, NCR_ATTR_TYPE);
}

static bool has_gate(const struct ncr_params *info)
{
	return info && ncr_params_get_u32(info, NCR_ATTR_GATE) != NCR_GATE_NONE;
}

static int stop_at_gate(void *arg __attribute__((unused)), struct ncr_object *record,
			const char *path __attribute__((unused)), int error __attribute__((unused)))
{
	bool gated = record && has_gate(ncr_object_info(record));

	ncr_object_free(record);
	return gated;
}

/* A certificate goes with the key that has its id. */
static bool is_gated(const struct object *object)
{
	const uint8_t *id;
	size_t len;

	if (object->class != CKO_CERTIFICATE)
		return has_gate(object->info);
	id = ncr_object_get(object->record, NCR_FIELD_ID, &len);
	return len && ncr_store_find(object->store, NCR_KIND_PUBLIC, NULL, 0, id, len, stop_at_gate,
				     NULL) == 1;
}

/*
 * The extra slots have the pairs that libp11 cannot bear. Any other ungated object
 * is in the main slot, and also in the one through which it was made.
 */
static bool shown_in(const struct object *object, CK_SLOT_ID slot)
{
	enum ncr_type type = object->class == CKO_CERTIFICATE ? certified_type(object) :
								object->type;
	bool extra = BIT(type) & (TYPES_25519 | TYPES_DH | TYPE(DSA) | TYPES_LATTICE);

	if (is_gated(object))
		return slot == (extra ? SLOT_GATED_EXTRA : SLOT_GATED);
	if (extra)
		return slot == SLOT_EXTRA;
	return slot == SLOT_MAIN || slot == record_get_number(object->record, RECORD_SLOT);
}

/* Private data that was stored in the clear is sealed by the first search that meets it. */
static void seal_if_clear(struct ncr_store *store, struct ncr_object *record)
{
	int result = ncr_object_seal(record, module_ncr());

	if (result > 0)
		result = ncr_store_update(store, record);
	if (result < 0 && result != -ESTALE)
		log_message("cannot seal the data in %s: %s", ncr_object_path(record), ncr_error());
}

static CK_RV find_consider(struct query *query, struct ncr_object *record)
{
	const struct slot *slot = query->session->slot;
	struct object *object scoped_object = NULL;
	CK_OBJECT_HANDLE handle;
	CK_RV rv;

	seal_if_clear(query->store, record);
	rv = object_from_store(slot, query->store, record, &object);
	if (rv)
		return rv == CKR_OBJECT_HANDLE_INVALID ? CKR_OK : rv;
	if (!object_is_visible(object, slot) || !find_matches(object, query->template) ||
	    !(slot->store || shown_in(object, slot->id)))
		return CKR_OK;
	if (object_has_secret(object) && !access_allowed(object)) {
		query->withholder = query->store;
		return CKR_OK;
	}
	return handle_add(object, &handle) ?: add_result(&query->session->search, handle);
}

static int find_visit(void *arg, struct ncr_object *record,
		      const char *path __attribute__((unused)), int error)
{
	struct query *query = arg;

	if (record)
		query->rv = find_consider(query, record);
	else if (error == -ENOMEM)
		query->rv = CKR_HOST_MEMORY;
	else if (error != -EACCES)
		log_message("%s", ncr_error());
	else if (!query->kind || query->kind == NCR_KIND_KEY)
		query->withholder = query->store;
	return query->rv != CKR_OK;
}

/* An empty value is a value, though its pointer may be NULL. */
static const void *bytes_of(const CK_ATTRIBUTE *attr)
{
	return attr ? attr->pValue ?: "" : NULL;
}

static size_t length_of(const CK_ATTRIBUTE *attr)
{
	return attr ? attr->ulValueLen : 0;
}

static int explain_by_sibling(void *arg, struct ncr_object *record,
			      const char *path __attribute__((unused)),
			      int error __attribute__((unused)))
{
	const uint8_t *label;
	size_t len;

	if (!record)
		return 0;
	label = ncr_object_get(record, NCR_FIELD_LABEL, &len);
	access_explain(arg, label, len);
	ncr_object_free(record);
	return 1;
}

/* Without a label in the search, takes it from any readable object with the same id. */
static void explain_absence(const struct query *query)
{
	struct ncr_store *store = query->withholder;

	if (query->label)
		access_explain(store, bytes_of(query->label), length_of(query->label));
	else if (ncr_store_find(store, 0, NULL, 0, bytes_of(query->id), length_of(query->id),
				explain_by_sibling, store) != 1)
		access_explain(store, (const uint8_t *)"NAME", sizeof("NAME") - 1);
}

static CK_RV search_stores(struct query *query)
{
	struct ncr_store *stores[NCR_MAX_STORES];
	int count;

	if (!template_bool(query->template, CKA_TOKEN, true) ||
	    length_of(query->label) > NCR_MAX_LABEL || length_of(query->id) > NCR_MAX_ID)
		return CKR_OK;
	count = stores_get(query->session->slot, stores);
	if (count < 0)
		return error_code(count, IN_LOAD);

	handle_sweep();
	for (int i = 0; i < count && !query->rv; i++) {
		int err;

		query->store = stores[i];
		err = ncr_store_find(stores[i], query->kind,
				     bytes_of(query->label), length_of(query->label),
				     bytes_of(query->id), length_of(query->id), find_visit, query);
		/* A store that is closed to the caller must not hide the one that is open. */
		if (err == -EACCES)
			log_message("%s", ncr_error());
		else if (err < 0)
			return error_code(err, IN_LOAD);
	}
	return query->rv;
}

static CK_RV search_sessions(struct query *query)
{
	struct object **objects;
	ssize_t count = handle_session_objects(query->session->slot, &objects);
	CK_RV rv = count < 0 ? CKR_HOST_MEMORY : CKR_OK;

	for (ssize_t i = 0; i < count; i++) {
		struct object *object scoped_object = objects[i];

		if (!rv && object_is_visible(object, query->session->slot) &&
		    find_matches(object, query->template) &&
		    (!object_has_secret(object) || access_allowed(object)))
			rv = add_result(&query->session->search, object->handle);
	}
	free(objects);
	return rv;
}

static CK_RV find_run(struct p11_session *session, const struct template *template)
{
	struct query query = {
		.session = session,
		.template = template,
		.label = template_find(template, CKA_LABEL),
		.id = template_find(template, CKA_ID),
	};
	CK_OBJECT_CLASS class;
	CK_RV rv;

	if (!template_number(template, CKA_CLASS, &class)) {
		query.kind = object_kind(class);
		if (!query.kind)
			return CKR_OK;
	}
	rv = search_stores(&query) ?: search_sessions(&query);
	if (!rv && query.withholder && (query.label || query.id) &&
	    (!session->search.count || !query.kind))
		explain_absence(&query);
	return rv;
}

static CK_RV find_start(struct p11_session *session, const struct template *template)
{
	CK_RV rv;

	if (session->search.active)
		return CKR_OPERATION_ACTIVE;
	rv = template_readable(template) ?: find_run(session, template);
	if (rv)
		find_end(&session->search);
	else
		session->search.active = true;
	return rv;
}

static CK_RV find_next(struct p11_session *session, CK_OBJECT_HANDLE *handles, CK_ULONG max,
		       CK_ULONG *count)
{
	struct search *search = &session->search;

	if (!search->active)
		return CKR_OPERATION_NOT_INITIALIZED;
	if (!count || (!handles && max))
		return CKR_ARGUMENTS_BAD;
	for (*count = 0; *count < max && search->next < search->count; ++*count)
		handles[*count] = search->handles[search->next++];
	return CKR_OK;
}

static CK_RV find_finish(struct p11_session *session)
{
	if (!session->search.active)
		return CKR_OPERATION_NOT_INITIALIZED;
	find_end(&session->search);
	return CKR_OK;
}

CK_RV C_FindObjectsInit(CK_SESSION_HANDLE handle, CK_ATTRIBUTE *attrs, CK_ULONG count)
{
	return session_call(handle, find_start, TEMPLATE(attrs, count));
}

CK_RV C_FindObjects(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE *objects, CK_ULONG max,
		    CK_ULONG *count)
{
	return session_call(handle, find_next, objects, max, count);
}

CK_RV C_FindObjectsFinal(CK_SESSION_HANDLE handle)
{
	return session_call(handle, find_finish);
}
