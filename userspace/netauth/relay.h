/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies bytes both ways between a connection and local descriptors. */
#ifndef NETAUTH_RELAY_H
#define NETAUTH_RELAY_H

#include <stdint.h>

/*
 * With @in and @out the same socket, it passes each end of file on, and ends after both. Otherwise
 * it ends once the server has finished and no input is ready. Returns NULL, or else what failed,
 * with errno set. It fails once now_ms() passes *@deadline, unless that is NULL.
 */
const char *relay(int connection, int in, int out, const _Atomic uint64_t *deadline);

#endif /* NETAUTH_RELAY_H */
