/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_POLICY_H
#define NCR_PKCS11_POLICY_H

#include "template.h"

/* The flags whose attributes the template sets to true, or to false. */
uint32_t policy_asked(const struct template *template);
uint32_t policy_denied(const struct template *template);

/* Every operation that some key of @type can serve. */
uint32_t policy_servable(const struct key_type *type);

/*
 * The operations that a new key gets: each of its type's groups that has a flag in @asked,
 * or failing that the first that is not denied. Clients ask for wrapping by habit, so a key
 * gets that only if it is asked for alone. The kernel refuses groups that do not go together.
 */
uint32_t policy_uses(const struct key_type *type, uint32_t asked, uint32_t denied);
/* Tells the operator of uses that the template asked for, and the new object lacks. */
void policy_log_left_out(const struct template *template, const struct object *object);

/* NCR_KEY_EXPORTABLE and NCR_KEY_WRAPPABLE as the template has them, or else as @absent has. */
uint32_t policy_exposure(const struct template *template, uint32_t absent);

/* All the flags of a new secret key of @bits. @exposure is the default. */
uint32_t policy_for_secret(const struct template *template, const struct key_type *type,
			   CK_ULONG bits, uint32_t exposure);

/* All the flags of a public or private key that comes from outside. */
uint32_t policy_for_half(const struct template *template, CK_OBJECT_CLASS class,
			 const struct key_type *type);

/* Sets the flags, and the purpose that goes with them. */
void policy_set(struct ncr_params *params, uint32_t flags);
/* What root makes in a user's named token is that user's. */
void policy_set_owner(struct ncr_params *params, const struct slot *slot);
/* Likewise, and a key that is made in a gated slot is gated, or is not made. */
void policy_set_holder(struct ncr_params *params, const struct slot *slot);

/*
 * Makes a kernel key like @key, without what the template denies, and returns its
 * handle or a negative errno. It keeps its owner, its group and its purpose.
 */
int policy_narrow(int key, uint32_t flags, const struct template *template);
/* What would be left of @flags. */
uint32_t policy_narrowed(uint32_t flags, const struct template *template);

#endif /* NCR_PKCS11_POLICY_H */
