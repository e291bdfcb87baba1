// SPDX-License-Identifier: LGPL-2.1-or-later
/* Wrapping and unwrapping: bare if the key can be read anyway, and otherwise with its flags. */
#include "create.h"
#include "handle.h"
#include "module.h"
#include "output.h"
#include "policy.h"

#define SEMIBLOCK	8
#define TYPES_BARE	(TYPES_SECRET | TYPE(RSA) | TYPES_CURVE)

static CK_RV check_wrappable(struct object *object, struct object *wrapper)
{
	if (!object_has_secret(object))
		return CKR_KEY_NOT_WRAPPABLE;
	if (!attribute_is_true(object, CKA_EXTRACTABLE))
		return CKR_KEY_UNEXTRACTABLE;
	if (!(object->flags & NCR_KEY_WRAPPABLE))
		return CKR_KEY_NOT_WRAPPABLE;
	if (attribute_is_true(object, CKA_WRAP_WITH_TRUSTED) &&
	    !attribute_is_true(wrapper, CKA_TRUSTED))
		return CKR_KEY_NOT_WRAPPABLE;
	return CKR_OK;
}

/* Only what the kernel could unwrap again goes bare. */
static ssize_t wrap_object(const struct request *request, const struct object *object, int key,
			   uint8_t **wrapped)
{
	ssize_t len = -EMSGSIZE;

	if ((object->flags & NCR_KEY_EXPORTABLE) && (BIT(object->type) & TYPES_BARE) &&
	    !ncr_params_get(object->info, NCR_ATTR_RSA_PSS, NULL))
		len = ncr_key_wrap_bare(module_ncr(), key, request->key, request->params, wrapped);
	return len == -EMSGSIZE ?
	       ncr_key_wrap(module_ncr(), key, request->key, request->params, wrapped) : len;
}

static CK_RV p11_wrap(struct p11_session *session, const CK_MECHANISM *mechanism,
		      CK_OBJECT_HANDLE wrapper, CK_OBJECT_HANDLE handle, CK_BYTE *out,
		      CK_ULONG *room)
{
	struct request request scoped_request = {};
	struct object *object scoped_object = NULL;
	uint8_t *wrapped = NULL;
	ssize_t len;
	CK_RV rv;
	int key;

	if (!room)
		return CKR_ARGUMENTS_BAD;
	rv = request_prepare(&request, session->slot, CKF_WRAP, mechanism, wrapper) ?:
	     handle_get_key(session->slot, handle, CKR_KEY_HANDLE_INVALID, &object) ?:
	     check_wrappable(object, request.object) ?: object_key(object, &key);
	if (rv)
		return rv;

	len = wrap_object(&request, object, key, &wrapped);
	rv = error_code(len, IN_WRAP) ?: output_array(out, room, wrapped, len, 1);
	ncr_free(wrapped);
	return rv;
}

CK_RV C_WrapKey(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE wrapping_key,
		CK_OBJECT_HANDLE key, CK_BYTE *out, CK_ULONG *room)
{
	return session_call(handle, p11_wrap, mechanism, wrapping_key, key, out, room);
}

/* Whether a key with @flags is, or can be narrowed to, what the template describes. */
static bool can_honour(const struct template *template, uint32_t flags,
		       const struct key_type *type)
{
	uint32_t asked = policy_asked(template);
	uint32_t wanted = asked & (policy_uses(type, asked, 0) | NCR_KEY_HASHABLE);
	uint32_t exposure = policy_exposure(template, flags);

	if ((asked & USE_ANY) && !(wanted & USE_ANY))
		return false;
	wanted |= exposure & NCR_KEY_EXPORTABLE ? NCR_KEY_EXPORTABLE : exposure;
	return !(wanted & ~flags);
}

/* Takes the key that came out of one of the kernel's own wrappings, and returns one that fits. */
static CK_RV fit_to_template(const struct template *template, const struct key_type *type, int *key)
{
	struct ncr_params *info scoped_params = NULL;
	CK_RV rv = error_code(ncr_key_info(module_ncr(), *key, &info), IN_LOAD);
	int unwrapped = *key;

	if (!rv) {
		uint32_t flags = ncr_params_get_u32(info, NCR_ATTR_FLAGS);

		if (!(type->types & BIT(ncr_params_get_u32(info, NCR_ATTR_TYPE))) ||
		    !can_honour(template, flags, type)) {
			rv = CKR_TEMPLATE_INCONSISTENT;
		} else {
			*key = policy_narrow(unwrapped, flags, template);
			rv = error_code(*key, IN_MAKE);
		}
	}
	ncr_key_close(module_ncr(), unwrapped);
	return rv;
}

static int call_unwrap(const struct request *request, struct io io)
{
	return handle_with_room(ncr_key_unwrap(module_ncr(), request->key, request->params, io.in,
					       io.len));
}

/* To the kernel, a length that no wrapping can have is just more damage. */
static bool has_wrapped_length(const struct object *wrapper, size_t len)
{
	size_t least = wrapper->type == NCR_TYPE_RSA ?
		       (ncr_params_get_u32(wrapper->info, NCR_ATTR_BITS) + 7) / 8 : 2 * SEMIBLOCK;

	return len >= least && (len - least) % SEMIBLOCK == 0;
}

static CK_RV unwrap_key(const struct request *request, const struct template *template,
			const struct key_type *type, struct io io, int *key)
{
	uint32_t flags = policy_for_secret(template, type, 0, 0);

	if (!has_wrapped_length(request->object, io.len))
		return CKR_WRAPPED_KEY_LEN_RANGE;

	/* First as the kernel's own format, which brings the key's type and flags. */
	policy_set(request->params, flags);
	ncr_params_unset(request->params, NCR_ATTR_FLAGS);
	*key = call_unwrap(request, io);
	if (*key > 0)
		return fit_to_template(template, type, key);
	if (*key != -ENODATA)
		return error_code(*key, IN_UNWRAP);

	if (!(type->types & TYPES_SECRET))
		flags = policy_for_half(template, CKO_PRIVATE_KEY, type);
	policy_set(request->params, flags);
	ncr_params_set_u32(request->params, NCR_ATTR_TYPE, key_type_first(type));
	*key = call_unwrap(request, io);
	return error_code(*key, IN_UNWRAP);
}

static CK_RV wrap_unwrap(struct p11_session *session, const CK_MECHANISM *mechanism,
			 CK_OBJECT_HANDLE wrapper, struct io io, const struct template *template,
			 CK_OBJECT_HANDLE *handle)
{
	struct request request scoped_request = {};
	const struct key_type *type;
	CK_OBJECT_CLASS class;
	CK_RV rv;
	int key;

	if (!handle || !io.in)
		return CKR_ARGUMENTS_BAD;
	rv = request_prepare(&request, session->slot, CKF_UNWRAP, mechanism, wrapper) ?:
	     template_readable(template) ?: template_key_type(template, NULL, &type);
	if (rv)
		return rv;
	class = type->types & TYPES_SECRET ? CKO_SECRET_KEY : CKO_PRIVATE_KEY;
	policy_set_holder(request.params, session->slot);
	return create_check(session, template, FOR_MAKE, class, key_type_first(type)) ?:
	       unwrap_key(&request, template, type, io, &key) ?:
	       create_one(session, template, class, key_type_first(type), key, handle);
}

CK_RV C_UnwrapKey(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism,
		  CK_OBJECT_HANDLE unwrapping_key, CK_BYTE *in, CK_ULONG len, CK_ATTRIBUTE *attrs,
		  CK_ULONG count, CK_OBJECT_HANDLE *key)
{
	const struct io io = { .in = in, .len = len };

	return session_call(handle, wrap_unwrap, mechanism, unwrapping_key, io,
			    TEMPLATE(attrs, count), key);
}
