// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads and checks the lists of attributes that callers pass. */
#include <string.h>

#include "curve.h"
#include "record.h"
#include "template.h"

#define MAX_KEY_BITS (8UL * NCR_MAX_VALUE)

#define for_each_attr(attr, template) \
	for (const CK_ATTRIBUTE *attr = (template)->attrs; \
	     (template)->count && (attr) < (template)->attrs + (template)->count; (attr)++)

CK_RV template_readable(const struct template *template)
{
	if (!template->attrs && template->count)
		return CKR_ARGUMENTS_BAD;
	for_each_attr(attr, template) {
		if (!attr->pValue && attr->ulValueLen)
			return CKR_ATTRIBUTE_VALUE_INVALID;
	}
	return CKR_OK;
}

const CK_ATTRIBUTE *template_find(const struct template *template, CK_ATTRIBUTE_TYPE id)
{
	for_each_attr(attr, template) {
		if (attr->type == id)
			return attr;
	}
	return NULL;
}

static bool is_true(const CK_ATTRIBUTE *attr)
{
	return *(const CK_BBOOL *)attr->pValue != CK_FALSE;
}

bool template_bool(const struct template *template, CK_ATTRIBUTE_TYPE id, bool absent)
{
	const CK_ATTRIBUTE *attr = template_find(template, id);

	return attr && attr->ulValueLen == sizeof(CK_BBOOL) ? is_true(attr) : absent;
}

CK_RV template_number(const struct template *template, CK_ATTRIBUTE_TYPE id, CK_ULONG *number)
{
	const CK_ATTRIBUTE *attr = template_find(template, id);

	if (!attr)
		return CKR_TEMPLATE_INCOMPLETE;
	if (attr->ulValueLen != sizeof(*number))
		return CKR_ATTRIBUTE_VALUE_INVALID;
	memcpy(number, attr->pValue, sizeof(*number));
	return CKR_OK;
}

CK_RV template_key_type(const struct template *template, const struct key_type *absent,
			const struct key_type **type)
{
	CK_KEY_TYPE id;
	CK_RV rv = template_number(template, CKA_KEY_TYPE, &id);

	*type = rv ? absent : key_type_by_id(id);
	if (rv == CKR_TEMPLATE_INCOMPLETE && absent)
		return CKR_OK;
	return rv ?: *type ? CKR_OK : CKR_ATTRIBUTE_VALUE_INVALID;
}

static bool well_formed(const struct attribute *row, const CK_ATTRIBUTE *attr)
{
	CK_ULONG len = attr->ulValueLen;

	switch (row->format) {
	case FORMAT_BOOL:
		return len == sizeof(CK_BBOOL);
	case FORMAT_NUMBER:
		return len == sizeof(CK_ULONG);
	case FORMAT_DATE:
		return len == 0 || len == sizeof(CK_DATE);
	case FORMAT_MECHANISMS:
		return len % sizeof(CK_ULONG) == 0 && len / sizeof(CK_ULONG) <= MAX_MECHANISMS;
	case FORMAT_NOTHING:
		return len == 0;
	default:
		return len <= NCR_MAX_FIELD;
	}
}

/* What every template must get right: each attribute suits the class, and has one value. */
static CK_RV check_form(const struct template *template, const CK_ATTRIBUTE *attr,
			const struct attribute *row)
{
	const CK_ATTRIBUTE *first = template_find(template, attr->type);

	if (!row)
		return CKR_ATTRIBUTE_TYPE_INVALID;
	if (!well_formed(row, attr))
		return CKR_ATTRIBUTE_VALUE_INVALID;
	if (row->rules & RULE_COMPUTED)
		return CKR_ATTRIBUTE_READ_ONLY;
	if (first != attr &&
	    (first->ulValueLen != attr->ulValueLen ||
	     (attr->ulValueLen && memcmp(first->pValue, attr->pValue, attr->ulValueLen) != 0)))
		return CKR_TEMPLATE_INCONSISTENT;
	return CKR_OK;
}

CK_RV template_check_new(const struct template *template, enum template_purpose purpose,
			 CK_OBJECT_CLASS class, enum ncr_type type)
{
	const struct attribute *row;
	CK_OBJECT_CLASS named = class;

	template_number(template, CKA_CLASS, &named);
	if (named != class)
		return CKR_TEMPLATE_INCONSISTENT;
	for_each_attr(attr, template) {
		CK_RV rv;

		row = attribute_find(attr->type, class, type);
		rv = check_form(template, attr, row);
		if (rv)
			return rv;
		if (purpose == FOR_MAKE &&
		    (row->rules & (RULE_COMPONENT | RULE_DOMAIN)) == RULE_COMPONENT)
			return CKR_TEMPLATE_INCONSISTENT;
	}
	for (row = NULL; purpose == FOR_CREATE && (row = attribute_next(row, class, type));) {
		if ((row->rules & RULE_REQUIRED) && !template_find(template, row->type))
			return CKR_TEMPLATE_INCOMPLETE;
	}
	return CKR_OK;
}

static const struct attribute *row_of(const struct object *object, const CK_ATTRIBUTE *attr)
{
	return attribute_find(attr->type, object->class, object->type);
}

/* Programs pass an empty value, or a length of zero, to mean that they do not know. */
static bool says_nothing(const struct template *template, const CK_ATTRIBUTE *attr)
{
	CK_ULONG len = 1;

	if (attr->type == CKA_VALUE_LEN)
		template_number(template, CKA_VALUE_LEN, &len);
	return !attr->ulValueLen || !len;
}

CK_RV template_check_made(const struct template *template, struct object *object)
{
	for_each_attr(attr, template) {
		const struct attribute *row = row_of(object, attr);

		if (!row)
			return CKR_TEMPLATE_INCONSISTENT;
		if ((row->rules & RULE_CHECKED) && !says_nothing(template, attr) &&
		    !attribute_matches(object, attr))
			return CKR_TEMPLATE_INCONSISTENT;
	}
	return CKR_OK;
}

static bool may_change(const struct attribute *row, const CK_ATTRIBUTE *attr,
		       enum template_purpose purpose, struct object *object)
{
	if (purpose == FOR_SET && !(row->rules & RULE_SET))
		return false;
	/* A copy's template may repeat what it cannot change. */
	if (!(row->rules & (RULE_SET | RULE_COPY)))
		return attribute_matches(object, attr);
	if (row->rules & RULE_STAYS_FALSE)
		return !is_true(attr) || attribute_is_true(object, attr->type);
	if (row->rules & RULE_STAYS_TRUE)
		return is_true(attr) || !attribute_is_true(object, attr->type);
	return true;
}

CK_RV template_check_change(const struct template *template, enum template_purpose purpose,
			    struct object *object)
{
	for_each_attr(attr, template) {
		const struct attribute *row = row_of(object, attr);
		CK_RV rv = check_form(template, attr, row);

		if (rv)
			return rv;
		if (!may_change(row, attr, purpose, object))
			return CKR_ATTRIBUTE_READ_ONLY;
	}
	return CKR_OK;
}

static CK_RV template_keep(const struct attribute *row, const CK_ATTRIBUTE *attr,
			   struct ncr_object *record)
{
	if (row->rules & RULE_FIELD)
		return error_code(ncr_object_set(record, row->arg, attr->pValue, attr->ulValueLen),
				  IN_STORE);
	if (!(row->rules & RULE_KEPT))
		return CKR_OK;
	if (row->format == FORMAT_BOOL)
		return record_set(record, row->type, &(CK_BBOOL){ is_true(attr) }, 1);
	if (row->format == FORMAT_NUMBER || row->format == FORMAT_MECHANISMS)
		return record_set_numbers(record, row->type, attr->pValue,
					  attr->ulValueLen / sizeof(CK_ULONG));
	return record_set(record, row->type, attr->pValue, attr->ulValueLen);
}

CK_RV template_to_record(const struct template *template, CK_OBJECT_CLASS class,
			 enum ncr_type type, struct ncr_object *record)
{
	for_each_attr(attr, template) {
		const struct attribute *row = attribute_find(attr->type, class, type);
		CK_RV rv = row ? template_keep(row, attr, record) : CKR_TEMPLATE_INCONSISTENT;

		if (rv)
			return rv;
	}
	return CKR_OK;
}

/* Narrows *@type to the one that the template's curve or parameter set names, if it has either. */
static CK_RV choose_type(const struct template *template, enum ncr_type *type)
{
	const CK_ATTRIBUTE *curve = template_find(template, CKA_EC_PARAMS);
	uint32_t types = key_type_among(BIT(*type))->types;
	const struct parameter_set *set;
	CK_ULONG id;

	if (curve)
		return curve_decode(curve->pValue, curve->ulValueLen, types, type);
	if (template_number(template, CKA_PARAMETER_SET, &id))
		return CKR_OK;
	set = parameter_set_by_id(types, id);
	if (!set)
		return CKR_PARAMETER_SET_NOT_SUPPORTED;
	*type = set->type;
	return CKR_OK;
}

/* Sets NCR_ATTR_TYPE. An earlier template, for the other half of a pair, may have set it. */
static CK_RV set_type(const struct template *template, enum ncr_type type,
		      struct ncr_params *params)
{
	enum ncr_type earlier = ncr_params_get_u32(params, NCR_ATTR_TYPE), chosen = earlier ?: type;
	CK_RV rv = choose_type(template, &chosen);

	if (rv)
		return rv;
	if (earlier && earlier != chosen)
		return CKR_TEMPLATE_INCONSISTENT;
	ncr_params_set_u32(params, NCR_ATTR_TYPE, chosen);
	return CKR_OK;
}

CK_RV template_to_components(const struct template *template, CK_OBJECT_CLASS class,
			     enum ncr_type type, struct ncr_params *params)
{
	CK_RV rv = set_type(template, type, params);

	if (rv)
		return rv;
	type = ncr_params_get_u32(params, NCR_ATTR_TYPE);
	for_each_attr(attr, template) {
		const struct attribute *row = attribute_find(attr->type, class, type);

		if (!(row->rules & RULE_COMPONENT) || row->type == CKA_EC_PARAMS)
			continue;
		if (!attr->ulValueLen)
			return CKR_ATTRIBUTE_VALUE_INVALID;
		if (row->type != CKA_EC_POINT)
			ncr_params_set(params, row->arg, attr->pValue, attr->ulValueLen);
		else if (!curve_set_point(params, row->arg, type, attr->pValue, attr->ulValueLen))
			return CKR_ATTRIBUTE_VALUE_INVALID;
	}
	return CKR_OK;
}

CK_RV template_to_bits(const struct template *template, CK_ATTRIBUTE_TYPE id, CK_ULONG unit,
		       bool required, struct ncr_params *params)
{
	CK_ULONG size = 0;

	template_number(template, id, &size);
	if (!size)
		return required ? CKR_TEMPLATE_INCOMPLETE : CKR_OK;
	if (size > MAX_KEY_BITS / unit)
		return CKR_KEY_SIZE_RANGE;
	ncr_params_set_u32(params, NCR_ATTR_BITS, size * unit);
	return CKR_OK;
}
