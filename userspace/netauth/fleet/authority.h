/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The host that keeps and signs the roster. Its key is in NCR. It all needs admin_lock(). */
#ifndef NETAUTH_AUTHORITY_H
#define NETAUTH_AUTHORITY_H

#include "netauth/members/roster.h"

static inline bool is_authority(const struct enrolled *own)
{
	return own->authority && own->authority->is_here;
}

/* Dies unless this host is the authority, and has its roster. */
struct roster *authority_roster(const struct enrolled *own);
/* Signs it with the next number, and keeps it. */
void authority_publish(struct roster *roster, struct enrolled *own);

#endif /* NETAUTH_AUTHORITY_H */
