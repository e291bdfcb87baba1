// SPDX-License-Identifier: GPL-2.0-only
/* What a client remembers of a server: its connections, its secret, and when to sign again. */

#include "client.h"
#include "core/audit.h"
#include "policy/limits.h"
#include "renewal.h"
#include "ticket.h"

#define RETRIES 8			/* within the grace */

static struct netauth_ticket *ticket_at(const struct rb_node *node)
{
	return rb_entry_safe(node, struct netauth_ticket, node);
}

static struct netauth_ticket *ticket_after(const struct netauth_ticket *ticket)
{
	return ticket_at(rb_next(&ticket->node));
}

static int compare_id(const void *id, const struct rb_node *node)
{
	return memcmp(id, &ticket_at(node)->id, sizeof(struct netauth_ticket_id));
}

static bool is_before(struct rb_node *a, const struct rb_node *b)
{
	return compare_id(&ticket_at(a)->id, b) < 0;
}

static int compare_uid(const void *id, const struct rb_node *node)
{
	return memcmp(id, &ticket_at(node)->id, sizeof(kuid_t));
}

struct netauth_ticket *netauth_ticket_find(struct netauth_ns *ns,
					   const struct netauth_ticket_id *id)
{
	lockdep_assert_held(&ns->lock);
	return ticket_at(rb_find(id, &ns->tickets, compare_id));
}

static struct netauth_ticket *ticket_new(struct netauth_ns *ns,
					 const struct netauth_ticket_id *id,
					 const struct netauth_client *client)
{
	struct netauth_ticket *ticket;
	unsigned int count = 0;
	struct rb_node *node;

	rb_for_each(node, id, &ns->tickets, compare_uid)
		count++;
	if (count >= NETAUTH_USER_TICKETS)
		return ERR_PTR(-EDQUOT);
	ticket = kzalloc(sizeof(*ticket), GFP_KERNEL);
	if (!ticket)
		return ERR_PTR(-ENOMEM);
	ticket->id = *id;
	ticket->route = client->route;
	ticket->identity = ncr_identity_hold(client->identity);
	INIT_LIST_HEAD(&ticket->conns);
	rb_add(&ticket->node, &ns->tickets, is_before);
	netauth_count(ns, NETAUTH_COUNT_TICKETS, 1);
	return ticket;
}

int netauth_ticket_join(struct netauth_client *client)
{
	struct netauth_ns *ns = client->conn.endpoint.ns;
	struct netauth_ticket_id id = {
		.uid = client->conn.endpoint.owner,
		.port = netauth_route_service(&client->route),
		.client = client->route.place[NETAUTH_CLIENT].address,
		.server = client->route.place[NETAUTH_SERVER].address,
	};
	struct netauth_ticket *ticket;

	memcpy(id.key, ncr_identity_public(client->identity), sizeof(id.key));
	ticket = netauth_ticket_find(ns, &id) ?: ticket_new(ns, &id, client);
	if (IS_ERR(ticket))
		return PTR_ERR(ticket);
	ticket->used = true;
	client->ticket = ticket;
	list_add(&client->conn.member, &ticket->conns);
	return 0;
}

static void ticket_detach(struct netauth_client *client)
{
	if (client->ticket->agreeing == client)
		client->ticket->agreeing = NULL;
	list_del_init(&client->conn.member);
	client->ticket = NULL;
}

static void ticket_cut(struct netauth_client *client)
{
	ticket_detach(client);
	netauth_conn_cut(&client->conn);
}

void netauth_ticket_end(struct netauth_ns *ns, struct netauth_ticket *ticket,
			const char *reason)
{
	struct netauth_client *client, *next;

	lockdep_assert_held(&ns->lock);
	if (!list_empty(&ticket->conns))
		netauth_audit_cut(ticket->id.uid, &ticket->id.server, ticket->id.port, reason);
	list_for_each_entry_safe(client, next, &ticket->conns, conn.member)
		ticket_cut(client);
	rb_erase(&ticket->node, &ns->tickets);
	ncr_psk_free(ticket->psk);
	ncr_identity_put(ticket->identity);
	kfree(ticket);
	netauth_count(ns, NETAUTH_COUNT_TICKETS, -1);
}

static void end_if_void(struct netauth_ns *ns, struct netauth_ticket *ticket)
{
	if (!ticket->welcomed && list_empty(&ticket->conns))
		netauth_ticket_end(ns, ticket, "idle");
}

void netauth_ticket_leave(struct netauth_client *client)
{
	struct netauth_ticket *ticket = client->ticket;

	if (!ticket)
		return;
	ticket_detach(client);
	end_if_void(client->conn.endpoint.ns, ticket);
}

static unsigned long told_time(__be32 ms)
{
	return msecs_to_jiffies(clamp_t(u32, ntohl(ms), NETAUTH_MIN_MS, NETAUTH_MAX_MS));
}

/* The server has taken a signature that was made at @signed_at. */
void netauth_ticket_extend(struct netauth_ns *ns, struct netauth_ticket *ticket,
			   const struct netauth_verdict *verdict, unsigned long signed_at)
{
	ticket->welcomed = true;
	ticket->used = false;
	ticket->renew_at = signed_at + told_time(verdict->reauth_ms);
	ticket->lapse_at = ticket->renew_at + told_time(verdict->grace_ms);
	ticket->retry_gap = told_time(verdict->grace_ms) / RETRIES;
	netauth_ns_sweep_by(ns, ticket->renew_at);
}

void netauth_ticket_retry(struct netauth_ns *ns, struct netauth_ticket *ticket)
{
	if (time_before(ticket->renew_at, jiffies + ticket->retry_gap))
		ticket->renew_at = jiffies + ticket->retry_gap;
	netauth_ns_sweep_by(ns, ticket->renew_at);
}

static void sweep_one(struct netauth_ns *ns, struct netauth_ticket *ticket)
{
	if (time_after_eq(jiffies, ticket->lapse_at)) {
		netauth_ticket_end(ns, ticket, "lapsed");
		return;
	}
	netauth_ns_sweep_by(ns, ticket->lapse_at);
	if (ticket->renewing)
		return;
	if (time_before(jiffies, ticket->renew_at))
		netauth_ns_sweep_by(ns, ticket->renew_at);
	else if (!ticket->used && list_empty(&ticket->conns))
		netauth_ticket_end(ns, ticket, "idle");
	else if (netauth_renewal_start(ns, ticket))
		netauth_ticket_retry(ns, ticket);
}

void netauth_tickets_sweep(struct netauth_ns *ns)
{
	struct netauth_ticket *ticket, *next;

	for (ticket = ticket_at(rb_first(&ns->tickets)); ticket; ticket = next) {
		next = ticket_after(ticket);
		if (ticket->welcomed)
			sweep_one(ns, ticket);
		cond_resched();
	}
}

static void review_one(struct netauth_ns *ns, struct netauth_ticket *ticket)
{
	struct netauth_client *client, *next;

	if (!netauth_route_holds(&ticket->route, netauth_ns_policy(ns), NETAUTH_CLIENT)) {
		netauth_ticket_end(ns, ticket, "unknown-host");
		return;
	}
	list_for_each_entry_safe(client, next, &ticket->conns, conn.member) {
		if (!netauth_client_recheck(client))
			continue;
		netauth_audit_cut(ticket->id.uid, &ticket->id.server, ticket->id.port, "denied");
		ticket_cut(client);
	}
	end_if_void(ns, ticket);
}

/* Cuts what a new policy would not have let connect. */
void netauth_tickets_review(struct netauth_ns *ns)
{
	struct netauth_ticket *ticket, *next;

	for (ticket = ticket_at(rb_first(&ns->tickets)); ticket; ticket = next) {
		next = ticket_after(ticket);
		review_one(ns, ticket);
		cond_resched();
	}
}
