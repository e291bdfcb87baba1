// SPDX-License-Identifier: GPL-2.0-only
/* connect_by_user: a socket whose connect(2) also proves who its user is. */

#include <net/tcp.h>

#include "client.h"
#include "core/access.h"
#include "core/trace.h"
#include "socket/conn.h"
#include "ticket.h"

static struct netauth_client *client_of(struct netauth_conn *conn)
{
	static_assert(offsetof(struct netauth_client, conn) == 0);
	return container_of(conn, struct netauth_client, conn);
}

void netauth_proof_init(struct netauth_proof *proof, const struct ncr_key *identity)
{
	memcpy(proof->key, ncr_identity_public(identity), sizeof(proof->key));
	get_random_bytes(proof->nonce, sizeof(proof->nonce));
}

static int check_right(const struct netauth_client *client, enum netauth_right right)
{
	const struct netauth_request request = {
		right, client->route.place[NETAUTH_SERVER], client->subject
	};

	return netauth_enforce(client->conn.endpoint.ns, &request);
}

/* Whether the present policy would allow what an earlier one did. */
int netauth_client_recheck(const struct netauth_client *client)
{
	return check_right(client, NETAUTH_RIGHT_CONNECT_TCP) ?:
	       check_right(client, NETAUTH_RIGHT_AUTHENTICATE);
}

static int client_join(struct netauth_client *client)
{
	struct netauth_ns *ns = client->conn.endpoint.ns;
	struct sock *sk = client->conn.endpoint.sock->sk;
	int err;

	err = netauth_route_read(&client->route, netauth_ns_policy(ns), sk, NETAUTH_CLIENT);
	if (err)
		return READ_ONCE(sk->sk_state) == TCP_CLOSE ? -ECONNRESET : err;
	if (client->generation != ns->generation)
		err = netauth_client_recheck(client);
	return err ?: netauth_ticket_join(client);
}

static void forget_secret(struct netauth_ticket *ticket)
{
	ncr_psk_free(ticket->psk);
	ticket->psk = NULL;
}

static bool make_fast_proof(struct netauth_client *client, struct netauth_proof *proof,
			    const u8 *nonce)
{
	struct netauth_text *text = &client->transcript.text;
	struct netauth_ticket *ticket = client->ticket;

	if (!ticket->psk)
		return false;
	memcpy(proof->share, ticket->share, sizeof(proof->share));
	netauth_text_build(text, NETAUTH_MSG_FAST, &client->route, proof, nonce);
	if (!ncr_psk_mac(ticket->psk, text, sizeof(*text), proof->seal))
		return true;
	memset(proof->share, 0, sizeof(proof->share));
	forget_secret(ticket);
	return false;
}

enum proof_kind { FAST, SIGNED, SIGNED_WITH_SHARE };

/* Returns which proof to send, or an error. A fast one is then complete. */
static int choose_proof(struct netauth_client *client, struct netauth_proof *proof,
			const u8 *nonce, bool again)
{
	struct netauth_ticket *ticket;
	int err;

	guard(netauth)(client->conn.endpoint.ns);
	err = again ? 0 : client_join(client);
	ticket = client->ticket;
	if (!ticket)
		return err ?: -ECONNABORTED;
	if (!again && make_fast_proof(client, proof, nonce))
		return FAST;
	if (again && !memcmp(ticket->share, client->transcript.text.share, sizeof(ticket->share)))
		forget_secret(ticket);
	if (ticket->psk || ticket->agreeing)
		return SIGNED;
	ticket->agreeing = client;
	return SIGNED_WITH_SHARE;
}

static int client_prove(struct netauth_client *client, bool again)
{
	struct netauth_exchange *exchange = &client->exchange;
	struct netauth_text *text = &client->transcript.text;
	struct netauth_proof proof = {};
	u8 nonce[NETAUTH_NONCE_SIZE];
	int kind;

	memcpy(nonce, again ? text->server_nonce : exchange->in.challenge.nonce, sizeof(nonce));
	netauth_proof_init(&proof, client->identity);
	kind = choose_proof(client, &proof, nonce, again);
	if (kind < 0)
		return kind;
	if (kind == FAST) {
		exchange->expected = BIT(NETAUTH_MSG_WELCOME) | BIT(NETAUTH_MSG_SIGN_AGAIN);
		return netauth_exchange_send(exchange, &proof.header, NETAUTH_MSG_FAST);
	}

	if (kind == SIGNED_WITH_SHARE) {
		struct ncr_psk *offer = ncr_psk_new(client->identity, proof.share);

		if (IS_ERR(offer))
			return PTR_ERR(offer);
		client->offer = offer;
	}
	netauth_text_build(text, NETAUTH_MSG_SIGNED, &client->route, &proof, nonce);
	client->signed_at = jiffies;
	exchange->expected = BIT(NETAUTH_MSG_WELCOME);
	return ncr_identity_sign(client->identity, text, sizeof(*text), proof.seal) ?:
	       netauth_exchange_send(exchange, &proof.header, NETAUTH_MSG_SIGNED);
}

static int client_receive(struct netauth_exchange *exchange)
{
	struct netauth_client *client = container_of(exchange, struct netauth_client, exchange);
	struct netauth_transcript *transcript = &client->transcript;
	u8 type = exchange->in.header.type;
	int err;

	if (type != NETAUTH_MSG_WELCOME)
		return client_prove(client, type == NETAUTH_MSG_SIGN_AGAIN) ?: NETAUTH_GO_ON;
	if (!client->offer)
		return 0;
	memcpy(transcript->server_share, exchange->in.verdict.share, NCR_PSK_SHARE_SIZE);
	err = ncr_psk_agree(client->offer, transcript->server_share, transcript,
			    sizeof(*transcript));
	return err == -EDOM ? -EPROTO : err;
}

static int client_conclude(struct netauth_client *client, int err)
{
	struct netauth_ns *ns = client->conn.endpoint.ns;
	struct netauth_ticket *ticket;

	guard(netauth)(ns);
	if (client->conn.state == NETAUTH_CONN_CUT)
		return -ECONNABORTED;
	if (err) {
		netauth_ticket_leave(client);
		return err;
	}
	ticket = client->ticket;
	if (client->transcript.text.type == htonl(NETAUTH_MSG_SIGNED))
		netauth_ticket_extend(ns, ticket, &client->exchange.in.verdict,
				      client->signed_at);
	if (client->offer) {
		swap(ticket->psk, client->offer);
		memcpy(ticket->share, client->transcript.text.share, sizeof(ticket->share));
		ticket->agreeing = NULL;
	}
	client->conn.endpoint.sock->state = SS_CONNECTED;
	WRITE_ONCE(client->conn.state, NETAUTH_CONN_OPEN);
	return 0;
}

static void client_finish(struct netauth_exchange *exchange, int err)
{
	struct netauth_client *client = container_of(exchange, struct netauth_client, exchange);
	struct sock *sk = exchange->sock->sk;

	if (err == -ECONNRESET && exchange->expected != BIT(NETAUTH_MSG_CHALLENGE))
		err = -EKEYREJECTED;
	client->result = client_conclude(client, err);
	trace_netauth_client_handshake(__kuid_val(client->conn.endpoint.owner), client->result);
	ncr_psk_free(client->offer);
	client->offer = NULL;
	if (client->result) {
		tcp_abort(sk, -client->result);
		WRITE_ONCE(sk->sk_err, -client->result);
		/* Whoever sees the state, in poll, then finds the error. */
		smp_wmb();
		if (client->conn.state != NETAUTH_CONN_CUT)
			WRITE_ONCE(client->conn.state, NETAUTH_CONN_FAILED);
	}
	complete_all(&client->done);
	sk->sk_state_change(sk);
	sk_wake_async(sk, SOCK_WAKE_IO, client->result ? POLL_ERR : POLL_OUT);
}

static const struct netauth_exchange_ops client_exchange_ops = { client_receive, client_finish };

/* Returns the interface to use. */
static int client_authorize(struct netauth_client *client, unsigned int *timeout_ms)
{
	const struct netauth_place *server = &client->route.place[NETAUTH_SERVER];
	struct netauth_ns *ns = client->conn.endpoint.ns;
	const struct netauth_ruleset *policy;

	guard(netauth)(ns);
	policy = netauth_ns_policy(ns);
	if (!policy)
		return -ENOPKG;
	client->generation = ns->generation;
	*timeout_ms = policy->head.handshake_ms;
	return check_right(client, NETAUTH_RIGHT_AUTHENTICATE) ?:
	       netauth_route_interface(policy, ns->net, &server->address, server->port);
}

static int client_start(struct netauth_client *client, struct sockaddr_unsized *name, int len)
{
	struct netauth_endpoint *endpoint = &client->conn.endpoint;
	struct sock *sk = endpoint->sock->sk;
	unsigned int timeout_ms;
	int ifindex, err;

	err = netauth_place_parse(&client->route.place[NETAUTH_SERVER], sk,
				  (struct sockaddr *)name, len, NETAUTH_TO_CONNECT);
	if (err)
		return err < 0 ? err : -EAFNOSUPPORT;
	netauth_subject_of_caller(&client->subject, true);
	ifindex = client_authorize(client, &timeout_ms);
	if (ifindex < 0)
		return ifindex;
	if (READ_ONCE(sk->sk_bound_dev_if) != ifindex && sock_bindtoindex(sk, ifindex, true))
		return -EHOSTUNREACH;

	WRITE_ONCE(client->conn.state, NETAUTH_CONN_HANDSHAKE);
	err = endpoint->tcp->connect(endpoint->sock, name, len, O_NONBLOCK);
	if (err && err != -EINPROGRESS) {
		WRITE_ONCE(client->conn.state, NETAUTH_CONN_NEW);
		return err;
	}
	get_group_info(client->subject.groups);
	client->exchange.ops = &client_exchange_ops;
	client->exchange.wq = netauth_user_wq;
	client->exchange.sock = endpoint->sock;
	client->exchange.tcp = endpoint->tcp;
	client->exchange.expected = BIT(NETAUTH_MSG_CHALLENGE);
	netauth_exchange_start(&client->exchange, timeout_ms);
	return -EINPROGRESS;
}

static bool has_started(const struct netauth_client *client)
{
	return client->exchange.ops;
}

/* As in TCP, a call after an interrupted or non-blocking one tells how that went. */
static int client_connect(struct netauth_conn *conn, struct sockaddr_unsized *name, int len,
			  int flags)
{
	struct netauth_client *client = client_of(conn);
	int err;

	if (mutex_lock_interruptible(&client->connect_lock))
		return -ERESTARTSYS;
	err = has_started(client) ? -EALREADY : client_start(client, name, len);
	mutex_unlock(&client->connect_lock);
	if (err != -EINPROGRESS && err != -EALREADY)
		return err;
	if (flags & O_NONBLOCK &&
	    (err == -EINPROGRESS || READ_ONCE(conn->state) == NETAUTH_CONN_HANDSHAKE))
		return err;
	if (wait_for_completion_interruptible(&client->done))
		return -ERESTARTSYS;

	if (client->result) {
		WRITE_ONCE(conn->endpoint.sock->sk->sk_err, 0);
		return client->result;
	}
	return xchg(&client->reported, true) ? -EISCONN : 0;
}

static void client_close(struct netauth_conn *conn)
{
	struct netauth_client *client = client_of(conn);

	if (has_started(client)) {
		netauth_exchange_stop(&client->exchange);
		scoped_guard(netauth, conn->endpoint.ns)
			netauth_ticket_leave(client);
		put_group_info(client->subject.groups);
	}
	ncr_psk_free(client->offer);
	ncr_identity_put(client->identity);
}

static const struct netauth_conn_role client_role = { client_connect, client_close };

int netauth_client_adopt(struct socket *sock, int ncr_fd, u32 handle)
{
	struct ncr_key *identity = ncr_identity_get(ncr_fd, handle);
	struct netauth_client *client;

	if (IS_ERR(identity))
		return PTR_ERR(identity);
	client = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);
	if (!client) {
		ncr_identity_put(identity);
		return -ENOMEM;
	}
	client->identity = identity;
	mutex_init(&client->connect_lock);
	init_completion(&client->done);
	netauth_conn_init(&client->conn, sock, &client_role);
	return 0;
}
