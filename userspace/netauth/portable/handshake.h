/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The client's side of netauth-protocol.md, in user space. It signs for every connection. */
#ifndef NETAUTH_HANDSHAKE_H
#define NETAUTH_HANDSHAKE_H

#include "route.h"
#include "signer.h"

/* What the server's welcome says. */
struct terms {
	uint32_t period_ms, grace_ms;
};

/* From any thread. Returns the connection, which is of no use after a renewal, or -1. */
int handshake(const struct route *route, const struct signer *signer, bool is_renewal,
	      struct terms *terms, struct refusal *refusal);

#endif /* NETAUTH_HANDSHAKE_H */
