/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel copies a worker's credentials from a process that really had them. */
#ifndef NETAUTH_CREDENTIALS_H
#define NETAUTH_CREDENTIALS_H

#include "account-state.h"

/* Registers the users who are in good standing. One who prevents it is given a problem. */
void credentials_add(int device, struct account_state *users, size_t count);

#endif /* NETAUTH_CREDENTIALS_H */
