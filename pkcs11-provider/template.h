/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_TEMPLATE_H
#define NCR_PKCS11_TEMPLATE_H

#include "attribute.h"

struct template {
	const CK_ATTRIBUTE *attrs;
	CK_ULONG count;
};

#define TEMPLATE(attrs, count) (&(const struct template){ attrs, count })

/* Checks the pointers. Everything else here assumes that this has passed. */
CK_RV template_readable(const struct template *template);

const CK_ATTRIBUTE *template_find(const struct template *template, CK_ATTRIBUTE_TYPE id);
bool template_bool(const struct template *template, CK_ATTRIBUTE_TYPE id, bool absent);
/* Leaves *@number alone, and gives CKR_TEMPLATE_INCOMPLETE, if the attribute is absent. */
CK_RV template_number(const struct template *template, CK_ATTRIBUTE_TYPE id, CK_ULONG *number);
/* The key type that it names, or else @absent. */
CK_RV template_key_type(const struct template *template, const struct key_type *absent,
			const struct key_type **type);

enum template_purpose {
	FOR_CREATE,	/* an object whose value is in the template */
	FOR_MAKE,	/* a key whose value the kernel makes or unwraps */
	FOR_COPY,
	FOR_SET,
};

/* Checks a template for a new object, before anything is made. */
CK_RV template_check_new(const struct template *template, enum template_purpose purpose,
			 CK_OBJECT_CLASS class, enum ncr_type type);
/* Checks that the object which was made is the one described. */
CK_RV template_check_made(const struct template *template, struct object *object);
/* Checks that @object may be changed so. */
CK_RV template_check_change(const struct template *template, enum template_purpose purpose,
			    struct object *object);

/* These take a checked template, and put its values where the attributes' rules say. */
CK_RV template_to_record(const struct template *template, CK_OBJECT_CLASS class,
			 enum ncr_type type, struct ncr_object *record);
CK_RV template_to_components(const struct template *template, CK_OBJECT_CLASS class,
			     enum ncr_type type, struct ncr_params *params);
/* Sets NCR_ATTR_BITS from attribute @id, which counts in @unit bits. Zero counts as absent. */
CK_RV template_to_bits(const struct template *template, CK_ATTRIBUTE_TYPE id, CK_ULONG unit,
		       bool required, struct ncr_params *params);

#endif /* NCR_PKCS11_TEMPLATE_H */
