/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who is at the other end of a TCP connection within this host. */
#ifndef NETAUTH_PEER_H
#define NETAUTH_PEER_H

#include <stdbool.h>
#include <sys/types.h>

/* False, with errno set, unless a process still has that end open. */
#ifdef __linux__
#define PEER_UID_WORKS true
bool peer_uid(int connection, uid_t *uid);
#else
#define PEER_UID_WORKS false
#define peer_uid(connection, uid) ((void)(connection), false)
#endif

#endif /* NETAUTH_PEER_H */
