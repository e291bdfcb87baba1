/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_CLIENT_H
#define _NETAUTH_CLIENT_H

#include "socket/conn.h"
#include "socket/exchange.h"

struct netauth_client {
	struct netauth_conn conn;	/* first, since that is what is freed */
	struct ncr_key *identity;
	struct netauth_ticket *ticket;	/* under the namespace's lock; NULL once cut */

	struct mutex connect_lock;	/* of these, which connect(2) sets */
	struct netauth_subject subject;	/* holds its groups */
	u64 generation;			/* of a policy that allowed it */

	/* The exchange's, until @done. */
	struct netauth_exchange exchange;
	struct netauth_route route;
	struct netauth_transcript transcript;
	struct ncr_psk *offer;
	unsigned long signed_at;
	int result;
	struct completion done;
	bool reported;			/* to connect(2); changed with xchg() */
};

int netauth_client_adopt(struct socket *sock, int ncr_fd, u32 handle);
int netauth_client_recheck(const struct netauth_client *client);
void netauth_proof_init(struct netauth_proof *proof, const struct ncr_key *identity);

#endif /* _NETAUTH_CLIENT_H */
