// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keys whose value the kernel makes at random. */
#include "create.h"
#include "handle.h"
#include "module.h"
#include "policy.h"
#include "record.h"

/* The key type that the template names, which must be one that the mechanism makes. */
static CK_RV generated_type(const struct template *template, const struct mechanism *mechanism,
			    const struct key_type **type)
{
	const struct key_type *usual = key_type_made_by(mechanism->type) ?:
				       key_type_among(mechanism->types);

	return template_readable(template) ?: template_key_type(template, usual, type) ?:
	       (*type)->types == mechanism->types ? CKR_OK : CKR_TEMPLATE_INCONSISTENT;
}

static CK_RV generation_code(int key, const struct ncr_params *params)
{
	CK_RV rv = error_code(key, IN_MAKE);

	if (rv == CKR_ATTRIBUTE_VALUE_INVALID && ncr_params_get(params, NCR_ATTR_DOMAIN_P, NULL))
		return CKR_DOMAIN_PARAMS_INVALID;
	/* The mechanism is on, so what is legacy can only be the size. */
	return key == -ENOPKG || key == -ENOPROTOOPT ? CKR_KEY_SIZE_RANGE : rv;
}

static CK_RV generate_key(struct p11_session *session, const CK_MECHANISM *mechanism,
			  const struct template *template, CK_OBJECT_HANDLE *handle)
{
	struct request request scoped_request = {};
	struct object *object scoped_object = NULL;
	const struct key_type *type;
	CK_RV rv;
	int key;

	if (!handle)
		return CKR_ARGUMENTS_BAD;
	rv = request_prepare(&request, session->slot, CKF_GENERATE, mechanism, CK_INVALID_HANDLE) ?:
	     generated_type(template, request.mechanism, &type) ?:
	     create_describe_secret(session, template, type, true, request.params);
	if (rv)
		return rv;

	policy_set(request.params,
		   policy_for_secret(template, type,
				     ncr_params_get_u32(request.params, NCR_ATTR_BITS), 0));
	policy_set_holder(request.params, session->slot);
	key = handle_with_room(ncr_key_generate(module_ncr(), request.params));

	/* The mechanism may be all that says which kind of generic secret this is. */
	return generation_code(key, request.params) ?:
	       create_object(session, template, CKO_SECRET_KEY, key_type_first(type), key,
			     &object) ?:
	       record_set_numbers(object->record, CKA_KEY_TYPE, &type->id, 1) ?:
	       create_publish(&object, 1, handle);
}

CK_RV C_GenerateKey(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism, CK_ATTRIBUTE *attrs,
		    CK_ULONG count, CK_OBJECT_HANDLE *key)
{
	return session_call(handle, generate_key, mechanism, TEMPLATE(attrs, count), key);
}

/* The public template must say what the standard leaves to no default. */
static CK_RV check_domain(const struct template *public, enum ncr_type type)
{
	const struct attribute *row = NULL;

	while ((row = attribute_next(row, CKO_PUBLIC_KEY, type))) {
		if ((row->rules & RULE_DOMAIN) && row->type != CKA_PUBLIC_EXPONENT &&
		    !template_find(public, row->type))
			return CKR_TEMPLATE_INCOMPLETE;
	}
	return CKR_OK;
}

static CK_RV describe_pair(const struct p11_session *session, const struct template *public,
			   const struct template *private, enum ncr_type type,
			   struct ncr_params *params)
{
	return create_check(session, public, FOR_MAKE, CKO_PUBLIC_KEY, type) ?:
	       create_check(session, private, FOR_MAKE, CKO_PRIVATE_KEY, type) ?:
	       check_domain(public, type) ?:
	       template_to_bits(public, CKA_MODULUS_BITS, 1, type == NCR_TYPE_RSA, params) ?:
	       template_to_components(public, CKO_PUBLIC_KEY, type, params) ?:
	       template_to_components(private, CKO_PRIVATE_KEY, type, params);
}

static bool uses_are_separate(void)
{
	struct ncr_params *status scoped_params = NULL;

	return !ncr_status(module_ncr(), &status) &&
	       ncr_params_get_u32(status, NCR_ATTR_SEPARATE_USES);
}

/* The pair gets what either half asks for, but its private half alone can make it one to wrap. */
static uint32_t pair_uses_asked(const struct template *public, const struct template *private,
				const struct key_type *type)
{
	uint32_t asked = policy_asked(private) & policy_servable(type);

	if (asked != NCR_KEY_UNWRAP)
		asked |= policy_asked(public) & policy_servable(type);
	/* Whoever has the public key may encrypt to it, so silence must not rule out decrypting. */
	if (!asked && type->id == CKK_RSA && !uses_are_separate())
		asked = (NCR_KEY_SIGN | NCR_KEY_DECRYPT) & ~policy_denied(private);
	return asked;
}

static uint32_t pair_flags(const struct template *public, const struct template *private,
			   const struct key_type *type)
{
	uint32_t asked = pair_uses_asked(public, private, type), denied = policy_denied(private);

	return policy_uses(type, asked ?: policy_uses(type, 0, denied | USE_PUBLIC), denied) |
	       policy_exposure(private, 0);
}

static CK_RV create_pair(const struct p11_session *session, const struct template *public,
			 const struct template *private, enum ncr_type type, int key,
			 CK_OBJECT_HANDLE handles[MAX_CREATED])
{
	struct object *public_half scoped_object = NULL, *private_half scoped_object = NULL;
	CK_RV rv = create_object(session, public, CKO_PUBLIC_KEY, type, key, &public_half);

	if (rv) {
		ncr_key_close(module_ncr(), key);
		return rv;
	}
	return create_object(session, private, CKO_PRIVATE_KEY, type, key, &private_half) ?:
	       create_publish((struct object *[]){ public_half, private_half }, 2, handles);
}

static CK_RV generate_pair(struct p11_session *session, const CK_MECHANISM *mechanism,
			   const struct template *public, const struct template *private,
			   CK_OBJECT_HANDLE *public_handle, CK_OBJECT_HANDLE *private_handle)
{
	struct request request scoped_request = {};
	CK_OBJECT_HANDLE handles[MAX_CREATED];
	const struct key_type *type;
	CK_RV rv;
	int key;

	if (!public_handle || !private_handle)
		return CKR_ARGUMENTS_BAD;
	rv = request_prepare(&request, session->slot, CKF_GENERATE_KEY_PAIR, mechanism,
			     CK_INVALID_HANDLE) ?:
	     generated_type(public, request.mechanism, &type) ?:
	     generated_type(private, request.mechanism, &type) ?:
	     describe_pair(session, public, private, key_type_first(type), request.params);
	if (rv)
		return rv;

	policy_set(request.params, pair_flags(public, private, type));
	policy_set_holder(request.params, session->slot);
	key = handle_with_room(ncr_key_generate(module_ncr(), request.params));
	rv = generation_code(key, request.params) ?:
	     create_pair(session, public, private, key_type_first(type), key, handles);
	if (!rv) {
		*public_handle = handles[0];
		*private_handle = handles[1];
	}
	return rv;
}

CK_RV C_GenerateKeyPair(CK_SESSION_HANDLE handle, CK_MECHANISM *mechanism,
			CK_ATTRIBUTE *public_attrs, CK_ULONG public_count,
			CK_ATTRIBUTE *private_attrs, CK_ULONG private_count,
			CK_OBJECT_HANDLE *public_key, CK_OBJECT_HANDLE *private_key)
{
	return session_call(handle, generate_pair, mechanism, TEMPLATE(public_attrs, public_count),
			    TEMPLATE(private_attrs, private_count), public_key, private_key);
}
