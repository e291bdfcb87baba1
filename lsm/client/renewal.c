// SPDX-License-Identifier: GPL-2.0-only
/* Re-authentication: a fresh signature for a ticket, on a connection of the kernel's own. */

#include <linux/module.h>
#include <net/tcp.h>

#include "client.h"
#include "renewal.h"
#include "socket/conn.h"

/* It holds the module and the namespace. Its ticket may end first, so it keeps only the id. */
struct renewal {
	struct netauth_exchange exchange;
	struct netauth_ns *ns;
	struct netauth_ticket_id id;
	struct ncr_key *identity;
	unsigned long signed_at;
};

static int renewal_receive(struct netauth_exchange *exchange)
{
	struct renewal *renewal = container_of(exchange, struct renewal, exchange);
	struct netauth_proof proof = {};
	struct netauth_route route;
	struct netauth_text text;
	int err;

	if (exchange->in.header.type == NETAUTH_MSG_WELCOME)
		return 0;
	rcu_read_lock();
	err = netauth_route_read(&route, netauth_ns_policy(renewal->ns), exchange->sock->sk,
				 NETAUTH_CLIENT);
	rcu_read_unlock();
	if (err)
		return err;

	netauth_proof_init(&proof, renewal->identity);
	netauth_text_build(&text, NETAUTH_MSG_RENEW, &route, &proof, exchange->in.challenge.nonce);
	renewal->signed_at = jiffies;
	exchange->expected = BIT(NETAUTH_MSG_WELCOME);
	return ncr_identity_sign(renewal->identity, &text, sizeof(text), proof.seal) ?:
	       netauth_exchange_send(exchange, &proof.header, NETAUTH_MSG_RENEW) ?: NETAUTH_GO_ON;
}

static void renewal_conclude(struct renewal *renewal, int err)
{
	struct netauth_ns *ns = renewal->ns;
	struct netauth_ticket *ticket;

	guard(netauth)(ns);
	ticket = netauth_ticket_find(ns, &renewal->id);
	if (!ticket || !ticket->renewing)
		return;
	ticket->renewing = false;
	if (!err)
		netauth_ticket_extend(ns, ticket, &renewal->exchange.in.verdict,
				      renewal->signed_at);
	else if (err == -EKEYEXPIRED)
		netauth_ticket_end(ns, ticket, "token-away");
	else
		netauth_ticket_retry(ns, ticket);
}

/* A kernel socket does not hold its namespace, so none may linger after it is closed. */
static void hang_up(struct socket *sock)
{
	tcp_abort(sock->sk, ECONNABORTED);
	sock_release(sock);
}

static void renewal_finish(struct netauth_exchange *exchange, int err)
{
	struct renewal *renewal = container_of(exchange, struct renewal, exchange);

	renewal_conclude(renewal, err);
	hang_up(exchange->sock);
	ncr_identity_put(renewal->identity);
	put_net(renewal->ns->net);
	kfree(renewal);
	module_put(THIS_MODULE);
}

static const struct netauth_exchange_ops renewal_ops = { renewal_receive, renewal_finish };

/* Other LSMs do not see this, but they let the user connect to the same place. */
static struct socket *renewal_connect(struct netauth_ns *ns, const struct netauth_ticket_id *id)
{
	const struct netauth_place from = { id->client }, to = { id->server, id->port };
	struct sockaddr_storage name;
	int ifindex, len, err;
	struct socket *sock;

	ifindex = netauth_route_interface(netauth_ns_policy(ns), ns->net, &to.address,
					  to.port);
	if (ifindex < 0)
		return ERR_PTR(ifindex);
	len = netauth_place_write(&from, &name);
	err = sock_create_kern(ns->net, name.ss_family, SOCK_STREAM, IPPROTO_TCP, &sock);
	if (err)
		return ERR_PTR(err);
	inet_set_bit(BIND_ADDRESS_NO_PORT, sock->sk);
	err = sock_bindtoindex(sock->sk, ifindex, true) ?:
	      kernel_bind(sock, (struct sockaddr_unsized *)&name, len);
	len = netauth_place_write(&to, &name);
	err = err ?: kernel_connect(sock, (struct sockaddr_unsized *)&name, len, O_NONBLOCK);
	if (!err || err == -EINPROGRESS)
		return sock;
	hang_up(sock);
	return ERR_PTR(err);
}

int netauth_renewal_start(struct netauth_ns *ns, struct netauth_ticket *ticket)
{
	struct renewal *renewal = kzalloc(sizeof(*renewal), GFP_KERNEL);
	struct socket *sock;

	lockdep_assert_held(&ns->lock);
	if (!renewal || !maybe_get_net(ns->net)) {
		kfree(renewal);
		return -ENOMEM;
	}
	sock = renewal_connect(ns, &ticket->id);
	if (IS_ERR(sock)) {
		put_net(ns->net);
		kfree(renewal);
		return PTR_ERR(sock);
	}

	__module_get(THIS_MODULE);
	renewal->ns = ns;
	renewal->id = ticket->id;
	renewal->identity = ncr_identity_hold(ticket->identity);
	renewal->exchange.ops = &renewal_ops;
	renewal->exchange.wq = netauth_user_wq;
	renewal->exchange.sock = sock;
	renewal->exchange.tcp = sock->ops;
	renewal->exchange.expected = BIT(NETAUTH_MSG_CHALLENGE);
	ticket->renewing = true;
	netauth_exchange_start(&renewal->exchange, netauth_ns_policy(ns)->head.handshake_ms);
	return 0;
}
