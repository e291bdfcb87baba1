/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeping this host's roster fresh. */
#ifndef NETAUTH_MEMBER_H
#define NETAUTH_MEMBER_H

#include "netauth/members/roster.h"

/* For the watcher's child: a member asks for a newer roster, and an authority signs again. */
void member_tend(void);
/* Why revocations may not be reaching this host, or NULL. @roster may be NULL. */
const char *member_staleness(const struct roster *roster);

#endif /* NETAUTH_MEMBER_H */
