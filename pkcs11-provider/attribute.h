/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_ATTRIBUTE_H
#define NCR_PKCS11_ATTRIBUTE_H

#include "mechanism.h"
#include "object.h"

enum attribute_format {
	FORMAT_BYTES,
	FORMAT_BOOL,
	FORMAT_NUMBER,
	FORMAT_DATE,
	FORMAT_MECHANISMS,
	FORMAT_NOTHING,		/* a template may only give it empty */
};

enum attribute_rule {
	/* Where a template's value goes. With none of these, it only guides the key's making. */
	RULE_KEPT = BIT(0),		/* to the record's attributes */
	RULE_FIELD = BIT(1),		/* to the record's field @arg */
	RULE_COMPONENT = BIT(2),	/* to the kernel, as attribute @arg */
	RULE_CHECKED = BIT(3),		/* nowhere, but it must be true of the new object */

	/* When a template may have it. */
	RULE_COMPUTED = BIT(4),		/* never */
	RULE_DOMAIN = BIT(5),		/* a component that a key being generated may be given */
	RULE_REQUIRED = BIT(6),		/* always, in C_CreateObject() */
	RULE_COPY = BIT(7),		/* C_CopyObject() may change it */
	RULE_SET = BIT(8),		/* both that and C_SetAttributeValue() may */
	RULE_STAYS_FALSE = BIT(9),
	RULE_STAYS_TRUE = BIT(10),
};

/* An attribute's value. It is valid until value_clear(), and while its object is held. */
struct value {
	const void *data;
	size_t len;
	void *allocated;		/* by libncr */
	struct ncr_params *secret;
	union {
		CK_BBOOL truth;
		CK_ULONG number;
		CK_MECHANISM_TYPE mechanisms[MAX_MECHANISMS];
		uint8_t bytes[NCR_MAX_VALUE];
	};
};

struct attribute {
	CK_ATTRIBUTE_TYPE type;
	unsigned int classes;		/* a bit for each class that has it */
	uint32_t types;			/* the key types that have it; zero for all */
	enum attribute_format format;
	unsigned int rules;
	/* Gives the value, or for a kept attribute its default. */
	CK_RV (*get)(struct object *object, CK_ULONG arg, struct value *value);
	CK_ULONG arg;
};

/* Walks the attributes of a class and a key type, from NULL to NULL. */
const struct attribute *attribute_next(const struct attribute *row, CK_OBJECT_CLASS class,
				       enum ncr_type type);
const struct attribute *attribute_find(CK_ATTRIBUTE_TYPE id, CK_OBJECT_CLASS class,
				       enum ncr_type type);

/* Whatever it returns, the caller clears @value. */
CK_RV attribute_get(struct object *object, CK_ATTRIBUTE_TYPE id, struct value *value);
/* False too if the object has no such attribute. */
bool attribute_is_true(struct object *object, CK_ATTRIBUTE_TYPE id);
bool attribute_matches(struct object *object, const CK_ATTRIBUTE *wanted);

#endif /* NCR_PKCS11_ATTRIBUTE_H */
