/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_VALUE_H
#define NCR_PKCS11_VALUE_H

#include "attribute.h"

void value_clear(struct value *value);
void value_set(struct value *value, const void *data, size_t len);

/* The sources of attributes' values. Each says what its @arg is, if it has one. */
typedef CK_RV value_source(struct object *object, CK_ULONG arg, struct value *value);

value_source value_empty;
value_source value_bool;		/* the value */
value_source value_number;		/* the value */
value_source value_field;		/* enum ncr_field */
value_source value_data;
value_source value_class;
value_source value_token;
value_source value_unique_id;

value_source value_cert_field;		/* enum ncr_cert_field */
value_source value_cert_check;

value_source value_key_type;
value_source value_any_flag;		/* NCR_KEY_* */
value_source value_no_flag;		/* NCR_KEY_* */
value_source value_never;		/* NCR_KEY_*, with their history flags */
value_source value_local;
value_source value_generator;
value_source value_mechanisms;
value_source value_size;		/* bits to the unit */
value_source value_public;		/* enum ncr_attr */
value_source value_secret;		/* enum ncr_attr */
value_source value_withheld;
value_source value_parameter_set;
value_source value_public_key_info;
value_source value_curve;
value_source value_point;

#endif /* NCR_PKCS11_VALUE_H */
