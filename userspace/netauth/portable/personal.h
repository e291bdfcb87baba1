/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a user with no module and no root sets up, in a directory of their own. */
#ifndef NETAUTH_PERSONAL_H
#define NETAUTH_PERSONAL_H

#include "netauth/members/enrolled.h"

/* The commands enroll, join and 'roster update'. */
void personal_enroll(void);
void personal_join(void);
void personal_update(void);

/* Takes a newer roster into the user's directory, if it can. Returns whether it did. */
bool personal_refresh(const struct enrolled *own);

#endif /* NETAUTH_PERSONAL_H */
