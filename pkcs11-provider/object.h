/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_OBJECT_H
#define NCR_PKCS11_OBJECT_H

#include <ncr/store.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "error.h"
#include "slot.h"
#include "keytype.h"

/*
 * One version of an object. Once a handle leads to it, it does not change: a
 * change makes a new version, and operations under way finish with the old one.
 */
struct object {
	CK_OBJECT_HANDLE handle;
	atomic_uint refs;
	TAILQ_ENTRY(object) link;	/* under the module's lock */

	struct ncr_store *store;	/* a token object's; otherwise NULL */
	CK_SESSION_HANDLE session;	/* a session object's; otherwise zero */
	const struct slot *slot;	/* that session's, or a named token's; otherwise NULL */
	struct ncr_object *record;	/* the label, the id, the value and other attributes */
	CK_OBJECT_CLASS class;

	/* For keys. */
	const struct ncr_params *info;	/* the record's, or @own_info */
	struct ncr_params *own_info;	/* for a session's key, which is never sealed */
	enum ncr_type type;
	uint32_t flags;			/* NCR_KEY_*, as far as they apply to the class */
	atomic_int key;			/* the kernel's handle, or zero until the first use */
	atomic_uint forks;		/* module_forks() when @key was last known to be open */
	atomic_uint loader;		/* the uid that loaded @key from the record */
};

/*
 * Takes @record, and @key unless that is zero, even if it fails. @key is given for
 * a session's private or secret key; any other key is loaded from the record.
 * CKR_OBJECT_HANDLE_INVALID means that this module does not show such an object.
 */
CK_RV object_new(struct ncr_object *record, int key, struct object **object);
/* The same for a record found in @store, through @slot unless that is NULL. */
CK_RV object_from_store(const struct slot *slot, struct ncr_store *store, struct ncr_object *record,
			struct object **object);

/* Named tokens see only their own, and the private ones only after a login. */
bool object_is_visible(struct object *object, const struct slot *slot);

struct object *object_get(struct object *object);
void object_put(struct object *object);

static inline void object_release(struct object **object)
{
	object_put(*object);
}

/* For a reference that is put at the end of its scope. */
#define scoped_object __attribute__((cleanup(object_release)))

/* The kind of record that holds an object of @class, or zero. */
enum ncr_kind object_kind(CK_OBJECT_CLASS class);

/* Whether the object is a key whose value is kept from the caller or guarded by its flags. */
static inline bool object_has_secret(const struct object *object)
{
	return object->class == CKO_PRIVATE_KEY || object->class == CKO_SECRET_KEY;
}

/* The kernel's handle, which is valid while the caller holds the object. */
CK_RV object_key(struct object *object, int *key);
/* Closes the kernel's handle. Nobody else may be using the object. */
void object_unload(struct object *object);

/* As error_code(), for a call that used @object's key, if there is an object. */
CK_RV object_error(struct object *object, long result, enum error_context context);

#endif /* NCR_PKCS11_OBJECT_H */
