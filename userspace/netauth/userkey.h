/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The private key of a user who connects from this host. */
#ifndef NETAUTH_USERKEY_H
#define NETAUTH_USERKEY_H

#include <ncr/store.h>

#include "members/enrolled.h"

/* An Ed25519 key, sealed but in no store yet. A general one only signs. It heeds --token. */
struct ncr_object *stored_key_new(const char *label, uint32_t purpose, uid_t owner);
struct key stored_key_public(const struct ncr_object *object);

/* Returns its public half, having made it if the user has none, or only a revoked one. */
struct key userkey_provide(const struct user *user, const struct enrolled *enrolled);

#endif /* NETAUTH_USERKEY_H */
