/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The private key of a user who connects from this host. */
#ifndef NETAUTH_USERKEY_H
#define NETAUTH_USERKEY_H

#include "enrolled.h"

/* Returns its public half, having made it if the user has none, or only a revoked one. */
struct key userkey_provide(const struct user *user, const struct enrolled *enrolled);

#endif /* NETAUTH_USERKEY_H */
