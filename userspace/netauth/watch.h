/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The process that reloads a namespace's policy when an account is disabled or a key revoked. */
#ifndef NETAUTH_WATCH_H
#define NETAUTH_WATCH_H

#include <stdbool.h>

bool watch_is_running(void);
/* Starts one in the background, unless one runs. It needs admin_lock(). */
void watch_start(void);
/* After a change of authority: a watcher looks again, or the user is told that none does. */
void watch_provide(void);

#endif /* NETAUTH_WATCH_H */
