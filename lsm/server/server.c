// SPDX-License-Identifier: GPL-2.0-only
/* The server's side of a handshake. Nothing that fails here reaches the service. */

#include <crypto/utils.h>
#include <net/tcp.h>

#include "core/audit.h"
#include "core/trace.h"
#include "policy/limits.h"
#include "queue.h"
#include "server.h"
#include "session.h"
#include "socket/conn.h"
#include "source.h"

/* It owns its connection and a reference to its listener, and frees itself. */
struct handshake {
	struct netauth_exchange exchange;
	struct netauth_slot slot;
	struct netauth_listener *listener;
	struct netauth_ns *ns;
	struct netauth_conn *conn;
	struct netauth_route route;
	struct netauth_challenge challenge;
	struct netauth_transcript transcript;
	struct netauth_verdict verdict;
	struct ncr_psk *psk;
	struct netauth_login *login;	/* stays while the connection is not cut */
	kuid_t user;			/* once welcomed */
	const char *reason;		/* of a refusal */
};

static const enum netauth_counter counters[] = {
	[NETAUTH_MSG_SIGNED] = NETAUTH_COUNT_SIGNED,
	[NETAUTH_MSG_FAST] = NETAUTH_COUNT_FAST,
	[NETAUTH_MSG_RENEW] = NETAUTH_COUNT_RENEWED,
};

static int server_refuse(struct handshake *shake, const char *reason)
{
	shake->reason = reason;
	return -EACCES;
}

static int check_policy(struct handshake *shake)
{
	const char *reason = netauth_session_refusal(shake->ns, &shake->route,
						     shake->exchange.in.proof.key);

	return reason ? server_refuse(shake, reason) : 0;
}

static void server_welcome(struct handshake *shake, struct netauth_assoc *session)
{
	const struct netauth_policy *head = &netauth_ns_policy(shake->ns)->head;

	shake->verdict.reauth_ms = htonl(head->reauth_ms);
	shake->verdict.grace_ms = htonl(head->grace_ms);
	shake->conn->endpoint.owner = session->login->account;
	shake->user = session->login->uid;
}

static int server_join(struct handshake *shake, struct netauth_assoc *session)
{
	if (session->login->waiting >= NETAUTH_LOGIN_WAITING)
		return server_refuse(shake, "queue-full");
	shake->login = session->login;
	list_add(&shake->conn->member, &session->conns);
	return 0;
}

static int check_mac(struct handshake *shake)
{
	const struct netauth_proof *proof = &shake->exchange.in.proof;
	const struct netauth_text *text = &shake->transcript.text;
	u8 seal[sizeof(proof->seal)] = {};
	struct netauth_assoc *session;
	int err;

	guard(netauth)(shake->ns);
	session = netauth_session_find(shake->ns, &shake->route, proof->key);
	if (!session || !session->psk ||
	    memcmp(session->share, proof->share, sizeof(proof->share)))
		return -ENOKEY;
	err = ncr_psk_mac(session->psk, text, sizeof(*text), seal);
	if (!err && crypto_memneq(seal, proof->seal, sizeof(seal)))
		err = server_refuse(shake, "bad-proof");
	err = err ?: check_policy(shake) ?: server_join(shake, session);
	if (!err)
		server_welcome(shake, session);
	return err;
}

static int record_signature(struct handshake *shake, bool renewal)
{
	const struct netauth_proof *proof = &shake->exchange.in.proof;
	struct netauth_assoc *session;
	int err;

	guard(netauth)(shake->ns);
	err = check_policy(shake);
	if (err)
		return err;
	session = netauth_session_find(shake->ns, &shake->route, proof->key);
	if (!session && !renewal)
		session = netauth_session_new(shake->ns, &shake->route, proof->key);
	if (!session)
		return server_refuse(shake, renewal ? "no-session" : "too-many-sessions");
	err = renewal ? 0 : server_join(shake, session);
	if (err) {
		netauth_ns_sweep_by(shake->ns, session->lapse_at);
		return err;
	}
	netauth_session_extend(shake->ns, session);
	if (shake->psk) {
		swap(session->psk, shake->psk);
		memcpy(session->share, proof->share, sizeof(session->share));
	}
	server_welcome(shake, session);
	return 0;
}

static int server_agree(struct handshake *shake)
{
	struct netauth_transcript *transcript = &shake->transcript;
	struct ncr_psk *psk = ncr_psk_new(NULL, shake->verdict.share);

	if (IS_ERR(psk))
		return PTR_ERR(psk);
	shake->psk = psk;
	memcpy(transcript->server_share, shake->verdict.share, NCR_PSK_SHARE_SIZE);
	return ncr_psk_agree(psk, transcript->text.share, transcript, sizeof(*transcript));
}

static int check_peer_signature(struct handshake *shake, bool renewal)
{
	const struct netauth_proof *proof = &shake->exchange.in.proof;
	const struct netauth_text *text = &shake->transcript.text;
	int err = ncr_identity_verify(proof->key, text, sizeof(*text), proof->seal);

	if (!err && netauth_share_is_offered(proof->share))
		err = renewal ? -EPROTO : server_agree(shake);
	err = err ?: record_signature(shake, renewal);
	if (!err)
		netauth_audit_signature(shake->user, text, proof->seal);
	return err;
}

/* A stranger's proof costs no arithmetic. */
static bool is_enrolled(struct netauth_ns *ns, const u8 *key)
{
	const struct netauth_ruleset *policy;

	guard(rcu)();
	policy = netauth_ns_policy(ns);
	return policy && netauth_policy_account(policy, key);
}

static int server_receive(struct netauth_exchange *exchange)
{
	struct handshake *shake = container_of(exchange, struct handshake, exchange);
	enum netauth_message type = exchange->in.header.type;
	int err;

	if (!is_enrolled(shake->ns, exchange->in.proof.key))
		return server_refuse(shake, "unknown-user");
	netauth_text_build(&shake->transcript.text, type, &shake->route, &exchange->in.proof,
			   shake->challenge.nonce);
	err = type == NETAUTH_MSG_FAST ? check_mac(shake) :
					 check_peer_signature(shake, type == NETAUTH_MSG_RENEW);
	if (err == -ENOKEY) {
		exchange->expected = BIT(NETAUTH_MSG_SIGNED);
		return netauth_exchange_send(exchange, &shake->verdict.header,
					     NETAUTH_MSG_SIGN_AGAIN) ?: NETAUTH_GO_ON;
	}
	if (err)
		return err;
	netauth_count(shake->ns, counters[type], 1);
	return netauth_exchange_send(exchange, &shake->verdict.header, NETAUTH_MSG_WELCOME);
}

static int server_deliver(struct handshake *shake)
{
	struct netauth_conn *conn = shake->conn;
	struct socket *sock = conn->endpoint.sock;

	if (shake->listener->closed || conn->state == NETAUTH_CONN_CUT)
		return server_refuse(shake, "closed");
	SOCK_INODE(sock)->i_uid = conn->endpoint.owner;
	WRITE_ONCE(sock->sk->sk_uid, conn->endpoint.owner);
	WRITE_ONCE(conn->state, NETAUTH_CONN_OPEN);
	return netauth_queue_deliver(shake->listener, shake->login, conn);
}

static const char *reason_for(int err)
{
	static const struct {
		int err;
		const char *word;
	} reasons[] = {
		{ -EPROTO, "malformed" },	{ -EKEYREJECTED, "bad-proof" },
		{ -EDOM, "bad-proof" },		{ -ETIMEDOUT, "timeout" },
		{ -ECONNRESET, "truncated" },	{ -ECANCELED, "evicted" },
		{ -ENOPKG, "no-service" },	{ -EHOSTUNREACH, "outside-tunnel" },
		{ -ENETDOWN, "outside-tunnel" },
	};

	for (int i = 0; i < ARRAY_SIZE(reasons); i++)
		if (reasons[i].err == err)
			return reasons[i].word;
	return "error";
}

static void server_conclude(struct handshake *shake, int err)
{
	bool renewal = !err && !shake->login;

	netauth_lock(shake->ns);
	netauth_slot_give_up(shake->listener, &shake->slot);
	if (!err && !renewal)
		err = server_deliver(shake);
	netauth_unlock_and_reap(shake->ns);

	trace_netauth_server_handshake(netauth_route_service(&shake->route), renewal, err);
	if (err) {
		netauth_count(shake->ns, NETAUTH_COUNT_REFUSED, 1);
		netauth_audit_refusal(shake->ns, &shake->route.place[NETAUTH_CLIENT].address,
				      netauth_route_service(&shake->route),
				      shake->reason ?: reason_for(err));
		netauth_conn_reset(shake->conn);
	} else if (renewal) {
		sock_release(shake->conn->endpoint.sock);
	}
	ncr_psk_free(shake->psk);
	netauth_listener_put(shake->listener);
	kfree(shake);
}

static void server_finish(struct netauth_exchange *exchange, int err)
{
	server_conclude(container_of(exchange, struct handshake, exchange), err);
}

static const struct netauth_exchange_ops server_ops = { server_receive, server_finish };

/* Returns the time that the handshake may take. */
static int read_route(struct handshake *shake)
{
	const struct netauth_ruleset *policy;

	guard(rcu)();
	policy = netauth_ns_policy(shake->ns);
	return netauth_route_read(&shake->route, policy, shake->exchange.sock->sk,
				  NETAUTH_SERVER) ?: policy->head.handshake_ms;
}

static int server_begin(struct handshake *shake)
{
	int timeout_ms = read_route(shake), err;

	if (timeout_ms < 0)
		return timeout_ms;
	get_random_bytes(shake->challenge.nonce, sizeof(shake->challenge.nonce));
	err = netauth_exchange_send(&shake->exchange, &shake->challenge.header,
				    NETAUTH_MSG_CHALLENGE);
	if (err)
		return err;

	guard(netauth)(shake->ns);
	err = netauth_slot_take(shake->listener, &shake->slot, shake->route.host[NETAUTH_CLIENT]);
	if (!err)
		netauth_exchange_start(&shake->exchange, timeout_ms);
	return err;
}

/* Takes over @sock, which was just accepted. */
void netauth_server_start(struct netauth_listener *listener, struct socket *sock)
{
	struct handshake *shake = kzalloc(sizeof(*shake), GFP_KERNEL);
	struct netauth_conn *conn = kzalloc(sizeof(*conn), GFP_KERNEL);
	int err;

	if (!shake || !conn) {
		kfree(shake);
		kfree(conn);
		sock_no_linger(sock->sk);
		sock_release(sock);
		return;
	}
	netauth_conn_init(conn, sock, NULL);
	shake->conn = conn;
	shake->listener = netauth_listener_get(listener);
	shake->ns = listener->endpoint.ns;
	shake->slot.exchange = &shake->exchange;
	shake->exchange.ops = &server_ops;
	shake->exchange.wq = netauth_wq;
	shake->exchange.sock = sock;
	shake->exchange.tcp = conn->endpoint.tcp;
	shake->exchange.expected = BIT(NETAUTH_MSG_SIGNED) | BIT(NETAUTH_MSG_FAST) |
				   BIT(NETAUTH_MSG_RENEW);
	err = server_begin(shake);
	if (err)
		server_conclude(shake, err);
}
