/* SPDX-License-Identifier: GPL-2.0-only */
/* The handshake's messages, and the loop that reads them without blocking. */
#ifndef _NETAUTH_EXCHANGE_H
#define _NETAUTH_EXCHANGE_H

#include <linux/net.h>
#include <linux/poll.h>
#include <ncr/identity.h>

#include "route.h"

struct netauth_header {
	u8 magic[4];
	u8 version;
	u8 type;			/* enum netauth_message */
	u8 zeros[2];
};

struct netauth_challenge {
	struct netauth_header header;
	u8 nonce[NETAUTH_NONCE_SIZE];
};

struct netauth_proof {
	struct netauth_header header;
	u8 key[NETAUTH_KEY_SIZE];
	u8 nonce[NETAUTH_NONCE_SIZE];
	u8 share[NCR_PSK_SHARE_SIZE];
	u8 seal[NETAUTH_SIGNATURE_SIZE];	/* a signature, or a MAC and zeros */
};

struct netauth_verdict {
	struct netauth_header header;
	__be32 reauth_ms;
	__be32 grace_ms;
	u8 share[NCR_PSK_SHARE_SIZE];
};

/* What the fast path's secret is derived over. */
struct netauth_transcript {
	struct netauth_text text;
	u8 server_share[NCR_PSK_SHARE_SIZE];
};

#define NETAUTH_GO_ON 1

struct netauth_exchange;

/* Both run in the exchange's work item. */
struct netauth_exchange_ops {
	/* Has a whole message. Returns 0 when done, an error, or NETAUTH_GO_ON for another. */
	int (*receive)(struct netauth_exchange *exchange);
	/* Called once, unless stopped first. It may free the exchange and the socket. */
	void (*finish)(struct netauth_exchange *exchange, int err);
};

/* Once started, it belongs to its work item. */
struct netauth_exchange {
	const struct netauth_exchange_ops *ops;
	struct workqueue_struct *wq;
	struct socket *sock;
	const struct proto_ops *tcp;
	struct delayed_work work;
	struct wait_queue_entry wait;
	unsigned long deadline;
	bool cancelled;			/* anyone may set this */
	u32 expected;			/* a bit for each type that may come next */
	unsigned int received;
	union {
		struct netauth_header header;
		struct netauth_challenge challenge;
		struct netauth_proof proof;
		struct netauth_verdict verdict;
	} in;
};

void netauth_exchange_start(struct netauth_exchange *exchange, unsigned int timeout_ms);
void netauth_exchange_cancel(struct netauth_exchange *exchange);
void netauth_exchange_stop(struct netauth_exchange *exchange);
int netauth_exchange_send(struct netauth_exchange *exchange, struct netauth_header *message,
			  enum netauth_message type);
void netauth_text_build(struct netauth_text *text, enum netauth_message type,
			const struct netauth_route *route, const struct netauth_proof *proof,
			const u8 *server_nonce);

/* Whether a socket's wake-up could mean that there is something to read. */
static inline bool netauth_wake_matters(void *key)
{
	return !key || key_to_poll(key) & (EPOLLIN | EPOLLERR);
}

static inline bool netauth_share_is_offered(const u8 *share)
{
	return memchr_inv(share, 0, NCR_PSK_SHARE_SIZE);
}

#endif /* _NETAUTH_EXCHANGE_H */
