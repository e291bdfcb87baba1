// SPDX-License-Identifier: LGPL-2.1-or-later
/* What every use of a key starts with. */
#include "handle.h"
#include "module.h"
#include "record.h"
#include "request.h"

#define BAD_KEY CKR_KEY_HANDLE_INVALID, CKR_KEY_TYPE_INCONSISTENT

static const struct function {
	CK_FLAGS function;
	uint32_t flag;
	CK_RV bad_handle;
	CK_RV bad_type;
} functions[] = {
	{ CKF_SIGN, NCR_KEY_SIGN, BAD_KEY },
	{ CKF_VERIFY, NCR_KEY_VERIFY, BAD_KEY },
	{ CKF_ENCRYPT, NCR_KEY_ENCRYPT, BAD_KEY },
	{ CKF_DECRYPT, NCR_KEY_DECRYPT, BAD_KEY },
	{ CKF_DERIVE, NCR_KEY_DERIVE, BAD_KEY },
	{ CKF_ENCAPSULATE, NCR_KEY_ENCAPSULATE, BAD_KEY },
	{ CKF_DECAPSULATE, NCR_KEY_DECAPSULATE, BAD_KEY },
	{ CKF_WRAP, NCR_KEY_WRAP,
	  CKR_WRAPPING_KEY_HANDLE_INVALID, CKR_WRAPPING_KEY_TYPE_INCONSISTENT },
	{ CKF_UNWRAP, NCR_KEY_UNWRAP,
	  CKR_UNWRAPPING_KEY_HANDLE_INVALID, CKR_UNWRAPPING_KEY_TYPE_INCONSISTENT },
};

static bool is_allowed(const struct object *key, CK_MECHANISM_TYPE type)
{
	CK_MECHANISM_TYPE allowed[MAX_MECHANISMS];
	size_t count = record_get_numbers(key->record, CKA_ALLOWED_MECHANISMS, allowed,
					  ARRAY_SIZE(allowed));

	for (size_t i = 0; i < count; i++) {
		if (allowed[i] == type)
			return true;
	}
	return count == 0;
}

static CK_RV take_key(struct request *request, const struct slot *slot,
		      const struct function *function, CK_OBJECT_HANDLE handle)
{
	CK_RV rv = handle_get_key(slot, handle, function->bad_handle, &request->object);
	struct object *object = request->object;

	if (rv)
		return rv;
	if (!(request->mechanism->types & BIT(object->type)))
		return function->bad_type;
	if (!(object->flags & function->flag))
		return CKR_KEY_FUNCTION_NOT_PERMITTED;
	if (!is_allowed(object, request->mechanism->type) ||
	    !mechanism_within_limits(request->mechanism, object))
		return CKR_MECHANISM_INVALID;
	return object_key(object, &request->key);
}

static CK_RV read_parameter(struct request *request, const CK_MECHANISM *given)
{
	const struct mechanism *mechanism = request->mechanism;
	const struct parameter parameter = {
		.data = given->pParameter,
		.len = given->ulParameterLen,
		.mechanism = mechanism,
		.key = request->object,
		.params = ncr_params_new(),
	};

	request->params = parameter.params;
	if (!request->params)
		return CKR_HOST_MEMORY;
	if (mechanism->algorithm)
		ncr_params_set_u32(request->params, NCR_ATTR_ALGORITHM, mechanism->algorithm);
	if (mechanism->hash)
		ncr_params_set_u32(request->params, NCR_ATTR_HASH, mechanism->hash);

	if (!parameter.data && parameter.len)
		return CKR_MECHANISM_PARAM_INVALID;
	if (mechanism->parse ? mechanism->parse(&parameter) : parameter.len == 0)
		return CKR_OK;
	return CKR_MECHANISM_PARAM_INVALID;
}

CK_RV request_prepare(struct request *request, const struct slot *slot, CK_FLAGS function,
		      const CK_MECHANISM *given, CK_OBJECT_HANDLE key)
{
	CK_RV rv = mechanism_find(given, function, &request->mechanism);

	for (size_t i = 0; i < ARRAY_SIZE(functions) && !rv; i++) {
		if (functions[i].function == function)
			rv = take_key(request, slot, &functions[i], key);
	}
	return rv ?: read_parameter(request, given);
}

void request_clear(struct request *request)
{
	ncr_params_free(request->params);
	object_put(request->object);
	*request = (struct request){};
}
