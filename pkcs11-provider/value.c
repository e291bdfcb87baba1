// SPDX-License-Identifier: LGPL-2.1-or-later
/* Works out attributes from an object's record, its certificate and what the kernel says. */
#include <inttypes.h>
#include <ncr/der.h>
#include <stdio.h>
#include <string.h>

#include "curve.h"
#include "handle.h"
#include "module.h"
#include "record.h"
#include "value.h"

/* The sources share one signature, and few need all of it. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define CHECK_VALUE_SIZE 3

void value_clear(struct value *value)
{
	ncr_free(value->allocated);
	ncr_params_free(value->secret);
}

void value_set(struct value *value, const void *data, size_t len)
{
	value->data = data;
	value->len = len;
}

CK_RV value_empty(struct object *object, CK_ULONG arg, struct value *value)
{
	value_set(value, "", 0);
	return CKR_OK;
}

CK_RV value_bool(struct object *object, CK_ULONG arg, struct value *value)
{
	value->truth = arg ? CK_TRUE : CK_FALSE;
	value_set(value, &value->truth, sizeof(value->truth));
	return CKR_OK;
}

CK_RV value_number(struct object *object, CK_ULONG arg, struct value *value)
{
	value->number = arg;
	value_set(value, &value->number, sizeof(value->number));
	return CKR_OK;
}

CK_RV value_field(struct object *object, CK_ULONG arg, struct value *value)
{
	value->data = ncr_object_get(object->record, arg, &value->len);
	return CKR_OK;
}

CK_RV value_data(struct object *object, CK_ULONG arg, struct value *value)
{
	uint8_t *data = NULL;
	ssize_t len = handle_with_room(ncr_object_read_data(object->record, module_ncr(), &data));

	if (len == -EACCES)
		return CKR_ATTRIBUTE_SENSITIVE;
	if (len < 0)
		return error_code(len, IN_LOAD);
	value->allocated = data;
	value_set(value, data, len);
	return CKR_OK;
}

CK_RV value_class(struct object *object, CK_ULONG arg, struct value *value)
{
	return value_number(object, object->class, value);
}

CK_RV value_token(struct object *object, CK_ULONG arg, struct value *value)
{
	return value_bool(object, !!object->store, value);
}

CK_RV value_unique_id(struct object *object, CK_ULONG arg, struct value *value)
{
	char *text = (char *)value->bytes;

	if (object->store)
		snprintf(text, sizeof(value->bytes), "%016" PRIx64,
			 ncr_object_serial(object->record));
	else
		snprintf(text, sizeof(value->bytes), "session-%lu", object->handle);
	value_set(value, text, strlen(text));
	return CKR_OK;
}

CK_RV value_cert_field(struct object *object, CK_ULONG arg, struct value *value)
{
	const uint8_t *start;
	ssize_t len;

	value_field(object, NCR_FIELD_VALUE, value);
	len = ncr_der_cert_field(value->data, value->len, arg, &start);
	if (len < 0)
		return value_empty(object, 0, value);
	value_set(value, start, len);
	return CKR_OK;
}

CK_RV value_cert_check(struct object *object, CK_ULONG arg, struct value *value)
{
	struct ncr_params *params scoped_params = ncr_params_new();
	ssize_t len;

	ncr_params_set_u32(params, NCR_ATTR_ALGORITHM, NCR_ALG_DIGEST);
	ncr_params_set_u32(params, NCR_ATTR_HASH, NCR_HASH_SHA1);
	value_field(object, NCR_FIELD_VALUE, value);
	len = ncr_once(module_ncr(), NCR_OP_DIGEST, 0, params, value->data, value->len,
		       value->bytes, sizeof(value->bytes));
	value_set(value, value->bytes, CHECK_VALUE_SIZE);
	return error_code(len, IN_LOAD);
}

/* A generic secret keeps the name that it was given. */
static const struct key_type *named_type(const struct object *object)
{
	const struct key_type *named = key_type_by_id(record_get_number(object->record,
									CKA_KEY_TYPE));

	return named && (named->types & BIT(object->type)) ? named :
							     key_type_among(BIT(object->type));
}

CK_RV value_key_type(struct object *object, CK_ULONG arg, struct value *value)
{
	return value_number(object, named_type(object)->id, value);
}

CK_RV value_any_flag(struct object *object, CK_ULONG arg, struct value *value)
{
	return value_bool(object, object->flags & arg, value);
}

CK_RV value_no_flag(struct object *object, CK_ULONG arg, struct value *value)
{
	return value_bool(object, !(object->flags & arg), value);
}

CK_RV value_never(struct object *object, CK_ULONG arg, struct value *value)
{
	bool unwrapped = ncr_params_get_u32(object->info, NCR_ATTR_ORIGIN) == NCR_ORIGIN_UNWRAPPED;

	return value_bool(object, !unwrapped && !(object->flags & arg), value);
}

static bool is_local(const struct object *object)
{
	return ncr_params_get_u32(object->info, NCR_ATTR_ORIGIN) == NCR_ORIGIN_GENERATED;
}

CK_RV value_local(struct object *object, CK_ULONG arg, struct value *value)
{
	return value_bool(object, is_local(object), value);
}

CK_RV value_generator(struct object *object, CK_ULONG arg, struct value *value)
{
	return value_number(object, is_local(object) ? named_type(object)->generator :
						       CK_UNAVAILABLE_INFORMATION, value);
}

CK_RV value_mechanisms(struct object *object, CK_ULONG arg, struct value *value)
{
	size_t count = mechanism_list_for(object, value->mechanisms);

	value_set(value, value->mechanisms, count * sizeof(CK_MECHANISM_TYPE));
	return CKR_OK;
}

CK_RV value_size(struct object *object, CK_ULONG arg, struct value *value)
{
	return value_number(object, ncr_params_get_u32(object->info, NCR_ATTR_BITS) / arg, value);
}

static CK_RV value_component(const struct ncr_params *key, enum ncr_attr attr, struct value *value)
{
	value->data = ncr_params_get(key, attr, &value->len);
	return value->data ? CKR_OK : CKR_ATTRIBUTE_TYPE_INVALID;
}

CK_RV value_public(struct object *object, CK_ULONG arg, struct value *value)
{
	return value_component(object->info, arg, value);
}

CK_RV value_secret(struct object *object, CK_ULONG arg, struct value *value)
{
	CK_RV rv;
	int key;

	/* The kernel would refuse too, and would put each question in the audit log. */
	if (!(object->flags & NCR_KEY_EXPORTABLE))
		return CKR_ATTRIBUTE_SENSITIVE;
	rv = object_key(object, &key) ?:
	     object_error(object, ncr_key_export(module_ncr(), key, &value->secret), IN_LOAD);
	if (rv)
		return rv == CKR_KEY_FUNCTION_NOT_PERMITTED ? CKR_ATTRIBUTE_SENSITIVE : rv;
	return value_component(value->secret, arg, value);
}

CK_RV value_withheld(struct object *object, CK_ULONG arg, struct value *value)
{
	return CKR_ATTRIBUTE_SENSITIVE;
}

CK_RV value_parameter_set(struct object *object, CK_ULONG arg, struct value *value)
{
	return value_number(object, parameter_set_of(object->type)->id, value);
}

/* Takes what one of libncr's encoders made. */
static CK_RV value_encoded(struct value *value, uint8_t *der, ssize_t len)
{
	if (len == -ENOPKG)
		return value_empty(NULL, 0, value);
	if (len < 0)
		return error_code(len, IN_LOAD);
	value->allocated = der;
	value_set(value, der, len);
	return CKR_OK;
}

CK_RV value_public_key_info(struct object *object, CK_ULONG arg, struct value *value)
{
	uint8_t *der = NULL;
	ssize_t len = ncr_der_encode_public(object->info, &der);

	return value_encoded(value, der, len);
}

CK_RV value_curve(struct object *object, CK_ULONG arg, struct value *value)
{
	uint8_t *der = NULL;
	ssize_t len = ncr_der_encode_curve(object->type, &der);

	return value_encoded(value, der, len);
}

CK_RV value_point(struct object *object, CK_ULONG arg, struct value *value)
{
	CK_RV rv = value_component(object->info, NCR_ATTR_PUBLIC, value);
	size_t header;

	if (rv || value->len > UINT8_MAX)
		return rv ?: CKR_DEVICE_ERROR;
	header = curve_point_header(value->bytes, value->len);
	memcpy(value->bytes + header, value->data, value->len);
	value_set(value, value->bytes, header + value->len);
	return CKR_OK;
}
