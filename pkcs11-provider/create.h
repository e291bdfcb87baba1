/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_CREATE_H
#define NCR_PKCS11_CREATE_H

#include "session.h"
#include "template.h"

#define MAX_CREATED 2

/* template_check_new(), and that the session may write what the template describes. */
CK_RV create_check(const struct p11_session *session, const struct template *template,
		   enum template_purpose purpose, CK_OBJECT_CLASS class, enum ncr_type type);

/* The same for a secret key that the kernel is to make, whose type and size go to @params. */
CK_RV create_describe_secret(const struct p11_session *session, const struct template *template,
			     const struct key_type *type, bool needs_size,
			     struct ncr_params *params);

/*
 * Makes a token or session object, as yet without a handle, of a record and of the
 * kernel's @key if that is not zero. Takes both, even if it fails.
 */
CK_RV create_from_record(const struct p11_session *session, bool token, struct ncr_object *record,
			 int key, struct object **object);

/*
 * The same from a checked template. Takes @key, unless the object is to be its
 * public half. The caller puts *@object if it was set, even after a failure.
 */
CK_RV create_object(const struct p11_session *session, const struct template *template,
		    CK_OBJECT_CLASS class, enum ncr_type type, int key, struct object **object);

/* Stores those that are token objects and gives each a handle: all of them, or none. */
CK_RV create_publish(struct object *const *objects, size_t count, CK_OBJECT_HANDLE *handles);

/* create_object() and create_publish() together. */
CK_RV create_one(const struct p11_session *session, const struct template *template,
		 CK_OBJECT_CLASS class, enum ncr_type type, int key, CK_OBJECT_HANDLE *handle);

/* Seals a private data object that is about to be stored. Leaves any other record alone. */
CK_RV create_seal_data(struct ncr_object *record);

/* Records the uses that the template denies to a public key. */
CK_RV create_drop_uses(const struct template *template, struct ncr_object *record);

#endif /* NCR_PKCS11_CREATE_H */
