// SPDX-License-Identifier: LGPL-2.1-or-later
/* Every attribute of every class: its form, its rules and where its value comes from. */
#include <ncr/der.h>
#include <string.h>

#include "handle.h"
#include "output.h"
#include "record.h"
#include "session.h"
#include "value.h"

#define DATA	BIT(CKO_DATA)
#define CERT	BIT(CKO_CERTIFICATE)
#define PUBLIC	BIT(CKO_PUBLIC_KEY)
#define PRIVATE	BIT(CKO_PRIVATE_KEY)
#define SECRET	BIT(CKO_SECRET_KEY)
#define PAIR	(PUBLIC | PRIVATE)
#define HIDDEN	(PRIVATE | SECRET)
#define KEY	(PAIR | SECRET)
#define ALL	(DATA | CERT | KEY)

#define EDITABLE	(RULE_KEPT | RULE_SET)
#define NARROWS		(RULE_SET | RULE_STAYS_FALSE)
#define NEEDED		RULE_REQUIRED

#define EVER_EXPORTABLE	(NCR_KEY_EXPORTABLE | NCR_KEY_WAS_EXPORTABLE | NCR_KEY_EXTERNAL)
#define EVER_EXTRACTABLE (EVER_EXPORTABLE | NCR_KEY_WRAPPABLE | NCR_KEY_WAS_WRAPPABLE)

#define ROW(id, classes, types, format, rules, source, arg) \
	{ CKA_##id, classes, types, FORMAT_##format, rules, value_##source, arg }
#define ANY(id, classes, format, rules, source, arg) \
	{ CKA_##id, classes, 0, FORMAT_##format, rules, value_##source, arg }
#define FLAG(id, classes, flag) ANY(id, classes, BOOL, NARROWS, any_flag, flag)
#define PART(id, classes, types, rules, source, attr) \
	ROW(id, classes, types, BYTES, RULE_COMPONENT | (rules), source, NCR_ATTR_##attr)

static const struct attribute attributes[] = {
	ANY(CLASS,		ALL,	NUMBER,	RULE_CHECKED,		class, 0),
	ANY(TOKEN,		ALL,	BOOL,	RULE_COPY,		token, 0),
	ANY(LABEL,		ALL,	BYTES,	RULE_FIELD | RULE_SET,	field, NCR_FIELD_LABEL),
	ANY(ID,			CERT | KEY, BYTES, RULE_FIELD | RULE_SET, field, NCR_FIELD_ID),
	ANY(PRIVATE,		HIDDEN,	BOOL,	RULE_KEPT | RULE_COPY,	bool, true),
	ANY(PRIVATE,		ALL & ~HIDDEN, BOOL, RULE_KEPT | RULE_COPY, bool, false),
	ANY(MODIFIABLE,		ALL,	BOOL,	RULE_KEPT | RULE_COPY | RULE_STAYS_FALSE,
	    bool, true),
	ANY(COPYABLE,		ALL,	BOOL,	RULE_KEPT | NARROWS,	bool, true),
	ANY(DESTROYABLE,	ALL,	BOOL,	EDITABLE,		bool, true),
	ANY(UNIQUE_ID,		ALL,	BYTES,	RULE_COMPUTED,		unique_id, 0),
	ANY(TRUSTED,		CERT | PUBLIC | SECRET, BOOL, EDITABLE,	bool, false),
	ANY(START_DATE,		CERT | KEY, DATE, EDITABLE,		empty, 0),
	ANY(END_DATE,		CERT | KEY, DATE, EDITABLE,		empty, 0),

	ANY(KEY_TYPE,		KEY,	NUMBER,	RULE_KEPT,		key_type, 0),
	ANY(SUBJECT,		PAIR,	BYTES,	EDITABLE,		empty, 0),
	ANY(PUBLIC_KEY_INFO,	PAIR,	BYTES,	RULE_CHECKED,		public_key_info, 0),
	ANY(CHECK_VALUE,	SECRET,	BYTES,	0,			empty, 0),
	ANY(LOCAL,		KEY,	BOOL,	RULE_COMPUTED,		local, 0),
	ANY(KEY_GEN_MECHANISM,	KEY,	NUMBER,	RULE_COMPUTED,		generator, 0),
	ANY(ALLOWED_MECHANISMS,	KEY,	MECHANISMS, RULE_KEPT,		mechanisms, 0),
	ANY(ALWAYS_AUTHENTICATE, PRIVATE, BOOL,	RULE_CHECKED,		bool, false),
	ANY(WRAP_WITH_TRUSTED,	HIDDEN,	BOOL,	EDITABLE | RULE_STAYS_TRUE, bool, false),
	ANY(WRAP_TEMPLATE,	PUBLIC | SECRET, NOTHING, 0,		empty, 0),
	ANY(UNWRAP_TEMPLATE,	HIDDEN,	NOTHING, 0,			empty, 0),
	ANY(DERIVE_TEMPLATE,	HIDDEN,	NOTHING, 0,			empty, 0),
	ANY(ENCAPSULATE_TEMPLATE, PUBLIC, NOTHING, 0,			empty, 0),
	ANY(DECAPSULATE_TEMPLATE, PRIVATE, NOTHING, 0,			empty, 0),

	ANY(SENSITIVE,		HIDDEN,	BOOL, RULE_SET | RULE_STAYS_TRUE,
	    no_flag, NCR_KEY_EXPORTABLE),
	ANY(ALWAYS_SENSITIVE,	HIDDEN,	BOOL, RULE_COMPUTED, never, EVER_EXPORTABLE),
	ANY(NEVER_EXTRACTABLE,	HIDDEN,	BOOL, RULE_COMPUTED, never, EVER_EXTRACTABLE),
	FLAG(EXTRACTABLE,	HIDDEN,			NCR_KEY_EXPORTABLE | NCR_KEY_WRAPPABLE),
	FLAG(NCR_HASHABLE,	SECRET,			NCR_KEY_HASHABLE),
	FLAG(ENCRYPT,		PUBLIC | SECRET,	NCR_KEY_ENCRYPT),
	FLAG(DECRYPT,		HIDDEN,			NCR_KEY_DECRYPT),
	FLAG(SIGN,		HIDDEN,			NCR_KEY_SIGN),
	FLAG(VERIFY,		PUBLIC | SECRET,	NCR_KEY_VERIFY),
	/* It says what its private half may do. */
	ROW(DERIVE, PUBLIC, TYPES_EC | TYPE(X25519) | TYPES_DH, BOOL, RULE_KEPT | NARROWS, bool, false),
	FLAG(DERIVE,		KEY,			NCR_KEY_DERIVE),
	FLAG(WRAP,		PUBLIC | SECRET,	NCR_KEY_WRAP),
	FLAG(UNWRAP,		HIDDEN,			NCR_KEY_UNWRAP),
	FLAG(ENCAPSULATE,	PUBLIC,			NCR_KEY_ENCAPSULATE),
	FLAG(DECAPSULATE,	PRIVATE,		NCR_KEY_DECAPSULATE),
	FLAG(SIGN_RECOVER,	PRIVATE,		0),
	FLAG(VERIFY_RECOVER,	PUBLIC,			0),

	PART(VALUE,		SECRET,	0,		NEEDED,		secret, SECRET),
	ANY(VALUE_LEN,		SECRET,	NUMBER,		RULE_CHECKED,	size, 8),

	PART(MODULUS,		PAIR,	 TYPE(RSA),	NEEDED,		public, RSA_N),
	PART(PUBLIC_EXPONENT,	PAIR,	 TYPE(RSA),	NEEDED | RULE_DOMAIN, public, RSA_E),
	PART(PRIVATE_EXPONENT,	PRIVATE, TYPE(RSA),	NEEDED,		secret, RSA_D),
	PART(PRIME_1,		PRIVATE, TYPE(RSA),	0,		secret, RSA_P),
	PART(PRIME_2,		PRIVATE, TYPE(RSA),	0,		secret, RSA_Q),
	PART(EXPONENT_1,	PRIVATE, TYPE(RSA),	0,		secret, RSA_DP),
	PART(EXPONENT_2,	PRIVATE, TYPE(RSA),	0,		secret, RSA_DQ),
	PART(COEFFICIENT,	PRIVATE, TYPE(RSA),	0,		secret, RSA_QINV),
	ROW(MODULUS_BITS,	PAIR,	 TYPE(RSA),	NUMBER, RULE_CHECKED, size, 1),

	PART(EC_PARAMS,		PAIR,	 TYPES_CURVE,	NEEDED | RULE_DOMAIN, curve, TYPE),
	PART(EC_POINT,		PUBLIC,	 TYPES_CURVE,	NEEDED,		point, PUBLIC),
	/* Not in the standard, but libp11 asks for it. */
	PART(EC_POINT,		PRIVATE, TYPES_CURVE,	0,		point, PUBLIC),

	PART(PRIME,	PAIR,	 TYPE(DSA) | TYPES_DH,	NEEDED | RULE_DOMAIN, public, DOMAIN_P),
	PART(SUBPRIME,	PAIR,	 TYPE(DSA),		NEEDED | RULE_DOMAIN, public, DOMAIN_Q),
	PART(BASE,	PAIR,	 TYPE(DSA) | TYPES_DH,	NEEDED | RULE_DOMAIN, public, DOMAIN_G),
	PART(VALUE,	PUBLIC,	 TYPE(DSA) | TYPES_DH,	NEEDED,		public, PUBLIC),
	PART(VALUE,	PRIVATE, TYPE(DSA) | TYPES_DH | TYPES_CURVE, NEEDED, secret, SECRET),
	ROW(VALUE_BITS,	PRIVATE, TYPES_DH,		NUMBER, 0,	size, 1),

	ROW(PARAMETER_SET,	PAIR,	 TYPES_LATTICE,	NUMBER, RULE_CHECKED | RULE_DOMAIN | NEEDED,
	    parameter_set, 0),
	PART(VALUE,		PUBLIC,	 TYPES_LATTICE,	NEEDED,		public, PUBLIC),
	PART(SEED,		PRIVATE, TYPES_LATTICE,	NEEDED,		secret, SECRET),
	/* The expanded key, which the kernel works out from the seed and never gives out. */
	ROW(VALUE,		PRIVATE, TYPES_LATTICE,	BYTES, 0,	withheld, 0),

	ANY(VALUE,		CERT,	BYTES,	RULE_FIELD | NEEDED, field, NCR_FIELD_VALUE),
	ANY(CERTIFICATE_TYPE,	CERT,	NUMBER,	RULE_CHECKED | NEEDED, number, CKC_X_509),
	ANY(SUBJECT,		CERT,	BYTES,	RULE_KEPT,	cert_field, NCR_CERT_SUBJECT),
	ANY(ISSUER,		CERT,	BYTES,	EDITABLE,	cert_field, NCR_CERT_ISSUER),
	ANY(SERIAL_NUMBER,	CERT,	BYTES,	EDITABLE,	cert_field, NCR_CERT_SERIAL),
	ANY(PUBLIC_KEY_INFO,	CERT,	BYTES,	RULE_CHECKED,	cert_field, NCR_CERT_PUBLIC_KEY),
	ANY(CHECK_VALUE,	CERT,	BYTES,	RULE_CHECKED,	cert_check, 0),
	ANY(CERTIFICATE_CATEGORY,	CERT,	NUMBER,	RULE_KEPT,	number, 0),
	ANY(JAVA_MIDP_SECURITY_DOMAIN,	CERT,	NUMBER,	RULE_KEPT,	number, 0),
	ANY(NAME_HASH_ALGORITHM,	CERT,	NUMBER,	RULE_KEPT,	number, CKM_SHA_1),
	ANY(URL,			CERT,	BYTES,	RULE_KEPT,	empty, 0),
	ANY(HASH_OF_SUBJECT_PUBLIC_KEY,	CERT,	BYTES,	RULE_KEPT,	empty, 0),
	ANY(HASH_OF_ISSUER_PUBLIC_KEY,	CERT,	BYTES,	RULE_KEPT,	empty, 0),

	ANY(VALUE,		DATA,	BYTES,	RULE_FIELD | RULE_SET,	data, NCR_FIELD_VALUE),
	ANY(APPLICATION,	DATA,	BYTES,	EDITABLE,		empty, 0),
	ANY(OBJECT_ID,		DATA,	BYTES,	EDITABLE,		empty, 0),
};

const struct attribute *attribute_next(const struct attribute *row, CK_OBJECT_CLASS class,
				       enum ncr_type type)
{
	for (row = row ? row + 1 : attributes; row < attributes + ARRAY_SIZE(attributes); row++) {
		if ((row->classes & BIT(class)) && (!row->types || (row->types & BIT(type))))
			return row;
	}
	return NULL;
}

const struct attribute *attribute_find(CK_ATTRIBUTE_TYPE id, CK_OBJECT_CLASS class,
				       enum ncr_type type)
{
	const struct attribute *row = NULL;

	do
		row = attribute_next(row, class, type);
	while (row && row->type != id);
	return row;
}

/* False if the record has no value of the right form, so that the default applies. */
static bool get_kept(const struct object *object, const struct attribute *row, struct value *value)
{
	size_t count;

	if (row->format == FORMAT_NUMBER || row->format == FORMAT_MECHANISMS) {
		count = record_get_numbers(object->record, row->type, value->mechanisms,
					   row->format == FORMAT_NUMBER ? 1 : MAX_MECHANISMS);
		value_set(value, value->mechanisms, count * sizeof(CK_ULONG));
		return count;
	}
	value->data = record_get(object->record, row->type, &value->len);
	return value->data && (row->format != FORMAT_BOOL || value->len == sizeof(CK_BBOOL));
}

CK_RV attribute_get(struct object *object, CK_ATTRIBUTE_TYPE id, struct value *value)
{
	const struct attribute *row = attribute_find(id, object->class, object->type);

	value->allocated = NULL;
	value->secret = NULL;
	if (!row)
		return CKR_ATTRIBUTE_TYPE_INVALID;
	if ((row->rules & RULE_KEPT) && get_kept(object, row, value))
		return CKR_OK;
	return row->get(object, row->arg, value);
}

bool attribute_matches(struct object *object, const CK_ATTRIBUTE *wanted)
{
	struct value value;
	bool same = !attribute_get(object, wanted->type, &value) &&
		    value.len == wanted->ulValueLen &&
		    (!value.len || memcmp(value.data, wanted->pValue, value.len) == 0);

	value_clear(&value);
	return same;
}

bool attribute_is_true(struct object *object, CK_ATTRIBUTE_TYPE id)
{
	CK_BBOOL yes = CK_TRUE;

	return attribute_matches(object, &(CK_ATTRIBUTE){ id, &yes, sizeof(yes) });
}

static CK_RV read_one(struct object *object, CK_ATTRIBUTE *attr)
{
	struct value value;
	CK_RV rv = attribute_get(object, attr->type, &value) ?:
		   output_array(attr->pValue, &attr->ulValueLen, value.data, value.len, 1);

	value_clear(&value);
	if (rv)
		attr->ulValueLen = CK_UNAVAILABLE_INFORMATION;
	return rv;
}

static CK_RV read_all(struct p11_session *session, CK_OBJECT_HANDLE handle, CK_ATTRIBUTE *attrs,
		      CK_ULONG count)
{
	struct object *object scoped_object = NULL;
	CK_RV result = !attrs && count ? CKR_ARGUMENTS_BAD :
					 handle_get(session->slot, handle, &object);

	if (result)
		return result;
	for (CK_ULONG i = 0; i < count; i++) {
		CK_RV rv = read_one(object, &attrs[i]);

		if (rv == CKR_ATTRIBUTE_SENSITIVE || rv == CKR_ATTRIBUTE_TYPE_INVALID ||
		    rv == CKR_BUFFER_TOO_SMALL)
			result = result ?: rv;
		else if (rv)
			return rv;
	}
	return result;
}

CK_RV C_GetAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ATTRIBUTE *attrs,
			  CK_ULONG count)
{
	return session_call(handle, read_all, object, attrs, count);
}

static CK_RV attribute_measure(struct p11_session *session, CK_OBJECT_HANDLE handle, CK_ULONG *size)
{
	struct object *object scoped_object = NULL;
	CK_RV rv = size ? handle_get(session->slot, handle, &object) : CKR_ARGUMENTS_BAD;

	if (rv)
		return rv;
	*size = object->info ? ncr_params_get_u32(object->info, NCR_ATTR_BITS) / 8 : 0;
	for (enum ncr_field field = NCR_FIELD_LABEL; field <= NCR_FIELD_PKCS11; field++) {
		size_t len;

		ncr_object_get(object->record, field, &len);
		if (field != NCR_FIELD_VALUE || object->class != CKO_DATA)
			*size += len;
	}
	if (object->class == CKO_DATA) {
		CK_ATTRIBUTE value = { .type = CKA_VALUE };

		rv = read_one(object, &value);
		*size += value.ulValueLen;
	}
	return rv;
}

CK_RV C_GetObjectSize(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ULONG *size)
{
	return session_call(handle, attribute_measure, object, size);
}
