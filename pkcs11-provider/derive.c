// SPDX-License-Identifier: LGPL-2.1-or-later
/* Secret keys that come from another key: by derivation, encapsulation or decapsulation. */
#include "create.h"
#include "handle.h"
#include "module.h"
#include "output.h"
#include "policy.h"

#define ML_KEM_SECRET_BITS 256

/*
 * A session's generic secret, agreed with a peer and given no use, is there to be
 * read: Java asks for no more than that. So is one that is said not to be sensitive.
 */
static uint32_t derived_exposure(const struct template *template, const struct request *request,
				 const struct key_type *type)
{
	bool to_be_read = request->object->class != CKO_SECRET_KEY &&
			  type->id == CKK_GENERIC_SECRET && !policy_asked(template) &&
			  !template_bool(template, CKA_TOKEN, false);

	return template_bool(template, CKA_SENSITIVE, !to_be_read) ? 0 : NCR_KEY_EXPORTABLE;
}

static uint32_t derived_flags(const struct template *template, const struct request *request,
			      const struct key_type *type)
{
	uint32_t exposure = derived_exposure(template, request, type);
	uint32_t bits = ncr_params_get_u32(request->params, NCR_ATTR_BITS);

	if (!bits && request->object->class == CKO_PRIVATE_KEY)
		bits = ncr_params_get_u32(request->object->info, NCR_ATTR_BITS);
	/* What HKDF extracts is meant to be expanded. */
	if (ncr_params_get_u32(request->params, NCR_ATTR_ALGORITHM) == NCR_ALG_HKDF_EXTRACT &&
	    type->id == CKK_GENERIC_SECRET)
		type = key_type_by_id(CKK_HKDF);
	return policy_for_secret(template, type, bits, exposure);
}

/* Checks the template, and adds the key that it describes to a request that has been prepared. */
static CK_RV describe_derived(const struct p11_session *session, const struct template *template,
			      struct request *request, enum ncr_type *made)
{
	bool by_kem = BIT(request->object->type) & TYPES_ML_KEM;
	const struct key_type *type;
	CK_RV rv;

	rv = template_readable(template) ?:
	     template_key_type(template, key_type_by_id(CKK_GENERIC_SECRET), &type);
	if (rv)
		return rv;
	if (!(type->types & TYPES_SECRET))
		return CKR_TEMPLATE_INCONSISTENT;
	if (by_kem)
		ncr_params_set_u32(request->params, NCR_ATTR_BITS, ML_KEM_SECRET_BITS);
	rv = create_describe_secret(session, template, type, !by_kem && type->types != TYPE(GENERIC),
				    request->params);
	if (!rv)
		policy_set(request->params, derived_flags(template, request, type));
	policy_set_owner(request->params, session->slot);
	*made = key_type_first(type);
	return rv;
}

static CK_RV derive_prepared(const struct p11_session *session, const struct template *template,
			     struct request *request, CK_OBJECT_HANDLE *handle)
{
	enum ncr_type type;
	CK_RV rv = describe_derived(session, template, request, &type);
	int key;

	if (rv)
		return rv;
	key = handle_with_room(ncr_key_derive(module_ncr(), request->key, request->params));
	return object_error(request->object, key, IN_DERIVE) ?:
	       create_one(session, template, CKO_SECRET_KEY, type, key, handle);
}

static CK_RV derive_key(struct p11_session *session, const CK_MECHANISM *mechanism,
			CK_OBJECT_HANDLE base, const struct template *template,
			CK_OBJECT_HANDLE *handle)
{
	struct request request scoped_request = {};

	if (!handle)
		return CKR_ARGUMENTS_BAD;
	return request_prepare(&request, session->slot, CKF_DERIVE, mechanism, base) ?:
	       derive_prepared(session, template, &request, handle);
}

CK_RV C_DeriveKey(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE base,
		  CK_ATTRIBUTE *attrs, CK_ULONG count, CK_OBJECT_HANDLE *key)
{
	return session_call(handle, derive_key, mechanism, base, TEMPLATE(attrs, count), key);
}

static CK_RV encapsulate_key(struct p11_session *session, const CK_MECHANISM *mechanism,
			     CK_OBJECT_HANDLE public, const struct template *template, struct io io,
			     CK_OBJECT_HANDLE *handle)
{
	struct request request scoped_request = {};
	uint8_t *ciphertext;
	enum ncr_type type;
	size_t len;
	CK_RV rv;
	int key;

	if (!io.room || (io.out && !handle))
		return CKR_ARGUMENTS_BAD;
	rv = request_prepare(&request, session->slot, CKF_ENCAPSULATE, mechanism, public) ?:
	     describe_derived(session, template, &request, &type);
	if (rv)
		return rv;
	/* A call that only learns the length makes no key. */
	len = parameter_set_of(request.object->type)->output_size;
	if (!io.out || *io.room < len) {
		*io.room = len;
		return io.out ? CKR_BUFFER_TOO_SMALL : CKR_OK;
	}

	key = handle_with_room(ncr_key_encapsulate(module_ncr(), request.key, request.params,
						   &ciphertext, &len));
	rv = object_error(request.object, key, IN_DERIVE) ?:
	     create_one(session, template, CKO_SECRET_KEY, type, key, handle) ?:
	     output_array(io.out, io.room, ciphertext, len, 1);
	ncr_free(ciphertext);
	return rv;
}

CK_RV C_EncapsulateKey(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE public,
		       CK_ATTRIBUTE *attrs, CK_ULONG count, CK_BYTE *out, CK_ULONG *room,
		       CK_OBJECT_HANDLE *key)
{
	const struct io io = { .out = out, .room = room };

	return session_call(handle, encapsulate_key, mechanism, public, TEMPLATE(attrs, count), io,
			    key);
}

static CK_RV decapsulate_key(struct p11_session *session, const CK_MECHANISM *mechanism,
			     CK_OBJECT_HANDLE private, const struct template *template, struct io io,
			     CK_OBJECT_HANDLE *handle)
{
	struct request request scoped_request = {};
	CK_RV rv;

	if (!handle || !io.in)
		return CKR_ARGUMENTS_BAD;
	rv = request_prepare(&request, session->slot, CKF_DECAPSULATE, mechanism, private);
	if (rv)
		return rv;
	if (io.len != parameter_set_of(request.object->type)->output_size)
		return CKR_WRAPPED_KEY_LEN_RANGE;
	ncr_params_set(request.params, NCR_ATTR_PEER, io.in, io.len);
	return derive_prepared(session, template, &request, handle);
}

CK_RV C_DecapsulateKey(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE private,
		       CK_ATTRIBUTE *attrs, CK_ULONG count, CK_BYTE *in, CK_ULONG len,
		       CK_OBJECT_HANDLE *key)
{
	const struct io io = { .in = in, .len = len };

	return session_call(handle, decapsulate_key, mechanism, private, TEMPLATE(attrs, count), io,
			    key);
}
