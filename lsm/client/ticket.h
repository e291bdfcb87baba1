/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_TICKET_H
#define _NETAUTH_TICKET_H

#include "core/ns.h"
#include "socket/exchange.h"

struct netauth_client;

/* Compared as bytes, so that one user's tickets are neighbours. */
struct netauth_ticket_id {
	kuid_t uid;
	u32 port;
	struct in6_addr client, server;
	u8 key[NETAUTH_KEY_SIZE];
};

/* A client's record of one session on a server. All of it is under the namespace's lock. */
struct netauth_ticket {
	struct rb_node node;
	struct netauth_ticket_id id;
	struct netauth_route route;
	struct ncr_key *identity;
	struct list_head conns;		/* each from the moment of its proof */

	struct ncr_psk *psk;		/* the fast path's secret, or NULL */
	u8 share[NCR_PSK_SHARE_SIZE];	/* which names it to the server */
	/* One handshake at a time agrees on one, or each would void the others'. */
	const struct netauth_client *agreeing;

	bool welcomed;			/* until then it lasts only while it has connections */
	bool used;			/* since the last signature */
	bool renewing;
	unsigned long renew_at, retry_gap, lapse_at;
};

struct netauth_ticket *netauth_ticket_find(struct netauth_ns *ns,
					   const struct netauth_ticket_id *id);
int netauth_ticket_join(struct netauth_client *client);
void netauth_ticket_leave(struct netauth_client *client);
void netauth_ticket_extend(struct netauth_ns *ns, struct netauth_ticket *ticket,
			   const struct netauth_verdict *verdict, unsigned long signed_at);
void netauth_ticket_retry(struct netauth_ns *ns, struct netauth_ticket *ticket);
void netauth_ticket_end(struct netauth_ns *ns, struct netauth_ticket *ticket,
			const char *reason);
void netauth_tickets_sweep(struct netauth_ns *ns);
void netauth_tickets_review(struct netauth_ns *ns);

#endif /* _NETAUTH_TICKET_H */
