/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_HANDLE_H
#define NCR_PKCS11_HANDLE_H

#include "object.h"

/*
 * Gives the object a handle, or for a stored object the one that it already has.
 * The table takes a reference of its own.
 */
CK_RV handle_add(struct object *object, CK_OBJECT_HANDLE *handle);

/* A reference to the object as it is now, whatever other processes have done to it. */
CK_RV handle_get(const struct slot *slot, CK_OBJECT_HANDLE handle, struct object **object);
/* The same for a key. @invalid is the code for a handle that leads to none. */
CK_RV handle_get_key(const struct slot *slot, CK_OBJECT_HANDLE handle, CK_RV invalid,
		     struct object **object);

/* Puts @new in @old's place. False if another thread got there first. */
bool handle_replace(struct object *old, struct object *new);
void handle_remove(CK_OBJECT_HANDLE handle);

/* References to all session objects of @slot, in an array to free. Negative without memory. */
ssize_t handle_session_objects(const struct slot *slot, struct object ***objects);

/* Checks a few stored objects, so that in time the table forgets all that were deleted. */
void handle_sweep(void);
/* Closes the kernel's handle of each stored key that is not in use. False if there was none. */
bool handle_unload_idle(void);

/* Evaluates a call that opens a key in the kernel; again, if idle keys were using up the quota. */
#define handle_with_room(call) ({						\
	int opened = (call);							\
										\
	opened == -EDQUOT && handle_unload_idle() ? (call) : opened;		\
})

/* The caller of these two holds the module's lock. */
void handle_drop_session(CK_SESSION_HANDLE session);
void handle_drop_all(void);
/* For the child of fork(). */
void handle_inherit(void);

#endif /* NCR_PKCS11_HANDLE_H */
