// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sodium.h>
#include <unistd.h>

#include "common/clock.h"
#include "handshake.h"
#include "netauth/stream.h"

/* <linux/netauth.h> has these too, but other systems cannot include it. */
enum { CHALLENGE = 1, SIGNED, RENEW = 4, WELCOME };

#define PROOF_TAG	"netauth proof v1"
#define NONCE_SIZE	32
#define MIN_MS		100
#define MAX_MS		(DAY * 1000)
#define PATIENCE_MS	30000

struct header {
	uint8_t bytes[8];
};

struct challenge {
	struct header header;
	uint8_t nonce[NONCE_SIZE];
};

struct proof {
	struct header header;
	struct key user;
	uint8_t nonce[NONCE_SIZE], share[32], signature[SIGNATURE_SIZE];
};

struct welcome {
	struct header header;
	uint32_t period_ms, grace_ms;
	uint8_t share[32];
};

struct signed_text {
	char tag[16];
	uint32_t type;
	uint16_t client_port, server_port;
	uint8_t client_address[16], server_address[16];
	struct key client_host, server_host, user;
	uint8_t client_nonce[NONCE_SIZE], server_nonce[NONCE_SIZE], share[32];
};

_Static_assert(sizeof(struct signed_text) == 248 && sizeof(struct proof) == 168, "no padding");

static struct header header_for(uint8_t type)
{
	return (struct header){ { 'N', 'A', 'U', 'T', 1, type } };
}

static int receive_message(int fd, uint8_t type, void *message, size_t size,
			   struct refusal *refusal)
{
	const struct header header = header_for(type);
	ssize_t len = stream_read(fd, message, size, now_ms() + PATIENCE_MS);

	if (len < 0 && errno != ECONNRESET)
		return refuse(refusal, STATUS_SYSTEM, "the server does not answer: %s",
			      strerror(errno));
	if (len <= 0 && type == CHALLENGE)
		return refuse(refusal, STATUS_SYSTEM, "the server hung up before the handshake; it "
			      "may not know this host");
	if (len <= 0)
		return refuse(refusal, STATUS_REFUSED, "the server refuses this user; its audit "
			      "log says why");
	if ((size_t)len != size || memcmp(message, &header, sizeof(header)) != 0)
		return refuse(refusal, STATUS_SYSTEM, "the server does not speak this version of "
			      "netAuth");
	return 0;
}

/* False if the routes have changed, and the connection has left by another way. */
static bool describe_route(struct signed_text *text, int fd, const struct route *route)
{
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} local = { .v6 = { 0 } };
	socklen_t len = sizeof(local);

	if (getsockname(fd, &local.any, &len) ||
	    prefix_order(prefix_of_socket(&local.any), route->client))
		return false;
	text->client_port = local.any.sa_family == AF_INET ? local.v4.sin_port : local.v6.sin6_port;
	text->server_port = htons(route->port);
	memcpy(text->client_address, route->client.address, sizeof(text->client_address));
	memcpy(text->server_address, route->server.address, sizeof(text->server_address));
	text->client_host = route->client_host;
	text->server_host = route->server_host;
	return true;
}

static int send_proof(int fd, const struct signed_text *text, const struct signer *signer,
		      struct refusal *refusal)
{
	static pthread_mutex_t signing = PTHREAD_MUTEX_INITIALIZER;
	struct proof proof = { .header = header_for(ntohl(text->type)), .user = text->user };
	int ret;

	memcpy(proof.nonce, text->client_nonce, sizeof(proof.nonce));
	pthread_mutex_lock(&signing);
	ret = signer->sign(bytes_of(text, sizeof(*text)), proof.signature, refusal);
	pthread_mutex_unlock(&signing);
	if (!ret && !stream_write(fd, bytes_of(&proof, sizeof(proof)), now_ms() + PATIENCE_MS))
		return refuse(refusal, STATUS_SYSTEM, "the server did not wait for the signature");
	return ret;
}

static int exchange_messages(int fd, struct signed_text *text, const struct signer *signer,
			     struct terms *terms, struct refusal *refusal)
{
	struct challenge challenge;
	struct welcome welcome;

	if (receive_message(fd, CHALLENGE, &challenge, sizeof(challenge), refusal))
		return -1;
	memcpy(text->server_nonce, challenge.nonce, sizeof(challenge.nonce));
	if (send_proof(fd, text, signer, refusal) ||
	    receive_message(fd, WELCOME, &welcome, sizeof(welcome), refusal))
		return -1;
	*terms = (struct terms){ ntohl(welcome.period_ms), ntohl(welcome.grace_ms) };
	if (terms->period_ms < MIN_MS || terms->period_ms > MAX_MS || terms->grace_ms > MAX_MS)
		return refuse(refusal, STATUS_SYSTEM, "the server asks for impossible times");
	return 0;
}

int handshake(const struct route *route, const struct signer *signer, bool is_renewal,
	      struct terms *terms, struct refusal *refusal)
{
	struct signed_text text = {
		.type = htonl(is_renewal ? RENEW : SIGNED), .user = signer->key
	};
	int fd = stream_connect(route->server, route->port, route->interface,
				now_ms() + PATIENCE_MS);
	const int on = 1;

	if (fd < 0)
		return refuse(refusal, STATUS_SYSTEM, "cannot connect: %s", errno == ECONNREFUSED ?
			      "nothing serves that port to this host" : strerror(errno));
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
	memcpy(text.tag, PROOF_TAG, sizeof(text.tag));
	randombytes_buf(text.client_nonce, sizeof(text.client_nonce));
	if (!describe_route(&text, fd, route))
		refuse(refusal, STATUS_NOT_READY, "the connection did not go through the tunnel");
	else if (!exchange_messages(fd, &text, signer, terms, refusal))
		return fd;
	stream_reset(fd);
	return -1;
}
