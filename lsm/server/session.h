/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_SESSION_H
#define _NETAUTH_SESSION_H

#include "core/login.h"
#include "core/ns.h"
#include "socket/exchange.h"

struct netauth_conn;

/* A security association: what one key has proved, between two addresses. Under the ns lock. */
struct netauth_assoc {
	struct netauth_login *login;
	struct list_head link;
	u8 key[NETAUTH_KEY_SIZE];
	struct netauth_route route;
	struct list_head conns;
	unsigned long lapse_at;
	struct ncr_psk *psk;		/* the fast path's secret, or NULL */
	u8 share[NCR_PSK_SHARE_SIZE];	/* the client's, which names it */
};

/* These take the namespace's lock as held. A reason is a word for the audit log. */
const char *netauth_session_refusal(struct netauth_ns *ns, const struct netauth_route *route,
				    const u8 *key);
struct netauth_assoc *netauth_session_find(struct netauth_ns *ns,
					   const struct netauth_route *route, const u8 *key);
struct netauth_assoc *netauth_session_new(struct netauth_ns *ns,
					  const struct netauth_route *route, const u8 *key);
void netauth_session_extend(struct netauth_ns *ns, struct netauth_assoc *session);
void netauth_sessions_sweep(struct netauth_ns *ns);
void netauth_sessions_review(struct netauth_ns *ns);
const struct cred *netauth_login_cred(struct netauth_ns *ns,
				      const struct netauth_login *login);

#endif /* _NETAUTH_SESSION_H */
