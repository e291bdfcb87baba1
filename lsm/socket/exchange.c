// SPDX-License-Identifier: GPL-2.0-only
/* Carries the handshake, for either side. Documentation/netauth-protocol.md has the format. */

#include <net/tcp.h>

#include "exchange.h"

static const struct netauth_header model = { .magic = { 'N', 'A', 'U', 'T' }, .version = 1 };

static const u8 sizes[] = {
	[NETAUTH_MSG_CHALLENGE]		= sizeof(struct netauth_challenge),
	[NETAUTH_MSG_SIGNED]		= sizeof(struct netauth_proof),
	[NETAUTH_MSG_FAST]		= sizeof(struct netauth_proof),
	[NETAUTH_MSG_RENEW]		= sizeof(struct netauth_proof),
	[NETAUTH_MSG_WELCOME]		= sizeof(struct netauth_verdict),
	[NETAUTH_MSG_SIGN_AGAIN]	= sizeof(struct netauth_verdict),
};

static_assert(sizeof(struct netauth_text) == 248);
static_assert(NETAUTH_KEY_SIZE == NCR_IDENTITY_SIZE);
static_assert(NETAUTH_SIGNATURE_SIZE == NCR_IDENTITY_SIG_SIZE);

/* Looks at as much as has come, so that another protocol is turned away at its first byte. */
static bool starts_well(const struct netauth_exchange *exchange)
{
	struct netauth_header header = model;

	header.type = exchange->in.header.type;
	if (exchange->received > offsetof(struct netauth_header, type) &&
	    (header.type >= ARRAY_SIZE(sizes) || !(exchange->expected & BIT(header.type))))
		return false;
	return !memcmp(&header, &exchange->in, min_t(size_t, exchange->received, sizeof(header)));
}

/* The types that may come at one point have one size, so none of the program's bytes is taken. */
static int read_message(struct netauth_exchange *exchange)
{
	unsigned int size = sizes[__ffs(exchange->expected)];

	while (exchange->received < size) {
		struct kvec vec = { (u8 *)&exchange->in + exchange->received,
				    size - exchange->received };
		struct msghdr msg = {};
		int count;

		iov_iter_kvec(&msg.msg_iter, ITER_DEST, &vec, 1, vec.iov_len);
		count = exchange->tcp->recvmsg(exchange->sock, &msg, vec.iov_len, MSG_DONTWAIT);
		if (count <= 0)
			return count ?: -ECONNRESET;
		exchange->received += count;
		if (!starts_well(exchange))
			return -EPROTO;
	}
	exchange->received = 0;
	return 0;
}

/* A new socket's buffer has room for every message, so nothing is kept for later. */
int netauth_exchange_send(struct netauth_exchange *exchange, struct netauth_header *message,
			  enum netauth_message type)
{
	struct msghdr msg = { .msg_flags = MSG_DONTWAIT | MSG_NOSIGNAL };
	struct kvec vec = { message, sizes[type] };
	int count;

	*message = model;
	message->type = type;
	iov_iter_kvec(&msg.msg_iter, ITER_SOURCE, &vec, 1, vec.iov_len);
	count = exchange->tcp->sendmsg(exchange->sock, &msg, vec.iov_len);
	if (count == vec.iov_len)
		return 0;
	if (count == -EPIPE)
		return -ECONNRESET;
	return count < 0 && count != -EAGAIN ? count : -ENOBUFS;
}

static void stop_waking(struct netauth_exchange *exchange)
{
	struct wait_queue_head *head = &exchange->sock->wq.wait;

	scoped_guard(spinlock_irqsave, &head->lock)
		list_del_init(&exchange->wait.entry);
}

/* Each message is answered at once, so the answer can carry its acknowledgment. */
static void await_message(struct netauth_exchange *exchange, long left)
{
	struct sock *sk = exchange->sock->sk;

	/* Any earlier, this would hold back the last segment of TCP's own handshake. */
	if (READ_ONCE(sk->sk_state) == TCP_ESTABLISHED && !inet_csk_in_pingpong_mode(sk))
		tcp_sock_set_quickack(sk, 0);
	queue_delayed_work(exchange->wq, &exchange->work, left);
}

static void exchange_work(struct work_struct *work)
{
	struct netauth_exchange *exchange = container_of(work, struct netauth_exchange, work.work);
	long left = exchange->deadline - jiffies;
	int err;

	do {
		err = READ_ONCE(exchange->cancelled) ? -ECANCELED : read_message(exchange);
		if (err == -EAGAIN && left > 0) {
			await_message(exchange, left);
			return;
		}
		err = err == -EAGAIN ? -ETIMEDOUT : err ?: exchange->ops->receive(exchange);
	} while (err == NETAUTH_GO_ON);

	stop_waking(exchange);
	disable_delayed_work(&exchange->work);
	exchange->ops->finish(exchange, err);
}

static void exchange_kick(struct netauth_exchange *exchange)
{
	mod_delayed_work(exchange->wq, &exchange->work, 0);
}

static int exchange_wake(struct wait_queue_entry *wait, unsigned int mode, int flags, void *key)
{
	if (netauth_wake_matters(key))
		exchange_kick(container_of(wait, struct netauth_exchange, wait));
	return 0;
}

/* The caller has set the first four fields and @expected, and zeroed the rest. */
void netauth_exchange_start(struct netauth_exchange *exchange, unsigned int timeout_ms)
{
	struct wait_queue_head *head = &exchange->sock->wq.wait;

	exchange->deadline = jiffies + msecs_to_jiffies(timeout_ms);
	INIT_DELAYED_WORK(&exchange->work, exchange_work);
	init_waitqueue_func_entry(&exchange->wait, exchange_wake);

	/* This lock also keeps the work from finishing, and freeing it, under our hands. */
	scoped_guard(spinlock_irqsave, &head->lock) {
		__add_wait_queue(head, &exchange->wait);
		exchange_kick(exchange);
	}
}

/* Makes it finish soon. The caller keeps ->finish() from freeing it meanwhile. */
void netauth_exchange_cancel(struct netauth_exchange *exchange)
{
	WRITE_ONCE(exchange->cancelled, true);
	exchange_kick(exchange);
}

/* For an exchange that was started, and that ->finish() does not free. */
void netauth_exchange_stop(struct netauth_exchange *exchange)
{
	stop_waking(exchange);
	disable_delayed_work_sync(&exchange->work);
}

void netauth_text_build(struct netauth_text *text, enum netauth_message type,
			const struct netauth_route *route, const struct netauth_proof *proof,
			const u8 *server_nonce)
{
	const struct netauth_place *client = &route->place[NETAUTH_CLIENT];
	const struct netauth_place *server = &route->place[NETAUTH_SERVER];

	memcpy(text->tag, NETAUTH_PROOF_TAG, sizeof(text->tag));
	text->type = htonl(type);
	text->client_port = htons(client->port);
	text->server_port = htons(server->port);
	memcpy(text->client_address, &client->address, sizeof(text->client_address));
	memcpy(text->server_address, &server->address, sizeof(text->server_address));
	memcpy(text->client_host, route->host[NETAUTH_CLIENT], sizeof(text->client_host));
	memcpy(text->server_host, route->host[NETAUTH_SERVER], sizeof(text->server_host));
	memcpy(text->user_key, proof->key, sizeof(text->user_key));
	memcpy(text->client_nonce, proof->nonce, sizeof(text->client_nonce));
	memcpy(text->server_nonce, server_nonce, sizeof(text->server_nonce));
	memcpy(text->share, proof->share, sizeof(text->share));
}
