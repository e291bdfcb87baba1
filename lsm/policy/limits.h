/* SPDX-License-Identifier: GPL-2.0-only */
/* The bounds that are not in the uAPI. Documentation/limits.md states them. */
#ifndef _NETAUTH_LIMITS_H
#define _NETAUTH_LIMITS_H

#define NETAUTH_HOST_HANDSHAKES		256	/* unfinished, per listener */
#define NETAUTH_LISTENER_HANDSHAKES	4096
#define NETAUTH_LOGIN_WAITING		1024	/* connections that no worker has accepted */
#define NETAUTH_LOGIN_SESSIONS		64
#define NETAUTH_USER_TICKETS		1024
#define NETAUTH_OFFERS			3	/* of a connection, to workers that take none */

#define NETAUTH_AUDIT_BURST		100
#define NETAUTH_AUDIT_INTERVAL		(5 * HZ)
#define NETAUTH_SWEEP_GAP		(HZ / 20)

#endif /* _NETAUTH_LIMITS_H */
