/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The two ways in which connect and proxy authenticate: by the module, or by themselves. */
#ifndef NETAUTH_TRANSPORT_H
#define NETAUTH_TRANSPORT_H

#include <stdatomic.h>

#include "common/report.h"

/* For what runs in a thread, and so cannot die. */
struct refusal {
	enum status status;
	char text[1024];
};

/* Returns -1. */
__printf(3, 4) int refuse(struct refusal *refusal, enum status status, const char *fmt, ...);

struct transport {
	/* Dies if no connection could succeed. After it, the process may fork. */
	void (*prepare)(const char *host, const char *service, bool lasting);
	/* In the process that connects. It may be NULL, like the next but one. */
	void (*start)(void);
	/* From any thread. Returns a non-blocking connection, or -1. */
	int (*connect)(struct refusal *refusal);
	/* Follows the end of each connection. */
	void (*release)(void);
	/* For relay(), or NULL. */
	const _Atomic uint64_t *deadline;
};

/* Each program defines this. */
const struct transport *transport_choose(void);

#endif /* NETAUTH_TRANSPORT_H */
