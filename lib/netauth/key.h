/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A user's netauth key, in the key store. */
#ifndef NETAUTH_KEY_H
#define NETAUTH_KEY_H

#include <ncr/store.h>

/* Names its owner by number, so that a key outlasts a change of name. */
#define KEY_LABEL "netauth-%u"

/* Searches the caller's stores. -ENOKEY if @uid has no key there. */
int key_find(uid_t uid, struct ncr_object **object);

#endif /* NETAUTH_KEY_H */
