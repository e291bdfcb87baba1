/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who is at the other end of a TCP connection within this host. */
#ifndef NETAUTH_PEER_H
#define NETAUTH_PEER_H

#include <stdbool.h>
#include <sys/types.h>

/* False, with errno set, unless a process still has that end open. */
bool peer_uid(int connection, uid_t *uid);

#endif /* NETAUTH_PEER_H */
