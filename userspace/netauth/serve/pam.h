/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PAM's account and session checks. They need root, and files that a worker's trees leave out,
 * so a helper runs them. It has no network socket, and learns who asks from the kernel.
 */
#ifndef NETAUTH_PAM_H
#define NETAUTH_PAM_H

#include "worker.h"

/* As root. Returns the way to the helper, which ends with the last copy of that. */
int pam_start_helper(const char *service);

/* In a worker that has changed user. Closes @helper. Its session lasts as long as the result. */
int pam_attach(int helper);
/* It says why not. The first success applies the session's limits, umask and variables. */
bool pam_admits(int session, const char *address, struct environment *environment);

#endif /* NETAUTH_PAM_H */
