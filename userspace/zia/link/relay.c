// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A datagram goes by the path that last brought a good answer. When that falls silent it goes by
 * every path, so a session moves to another link before the kernel gives it up.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/ncr.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/report.h"
#include "relay.h"

/* After this much silence the other paths are tried too. */
#define DOUBT_MS	300
/* After this much the session is over, and the network may have changed. */
#define SILENCE_MS	3000
/* Between searches for a token that has no session. Each wakes every neighbour. */
#define SEARCH_MS	2000
/* After so many datagrams, the others have their turn. */
#define BATCH		32

enum { FD_STOP, FD_KERNEL, FD_PATHS, FD_COUNT = FD_PATHS + PATHS_FDS };

struct relay {
	struct whereabouts token;
	int kernel;
	int stop;			/* an eventfd */
	pthread_t thread;
	atomic_bool ended;

	/* The thread's own. */
	struct paths paths;
	struct path current;
	uint64_t silent_since;		/* 0 if all that was sent has been answered */
	uint64_t renew_at, search_at;
	struct wire_knock knock;	/* for the latest hello */
	unsigned int knocks_left;	/* for cookies, until the next hello */
	int dropped;			/* the kernel's count of datagrams that it did not take */
	bool is_reachable;		/* as the kernel was last told */
};

static void tell_reachable(struct relay *relay, bool is_reachable)
{
	if (relay->is_reachable != is_reachable)
		ioctl(relay->kernel, NCRIO_RELAY_REACHABLE, is_reachable);
	relay->is_reachable = is_reachable;
}

static struct bytes knock_with(struct relay *relay, const uint8_t cookie[COOKIE_SIZE])
{
	memcpy(relay->knock.cookie, cookie, COOKIE_SIZE);
	knock_tag(relay->knock.tag, relay->token.key, &relay->knock);
	return bytes_of(&relay->knock, sizeof(relay->knock));
}

static void send_everywhere(struct relay *relay, struct bytes datagram, bool searches)
{
	if (relay->current.len)
		paths_send(&relay->paths, &relay->current, datagram);
	paths_send_all(&relay->paths, datagram);
	if (searches)
		paths_search(&relay->paths, datagram);
}

/* A token of version 0.1.0 knows no knock, so the hello itself follows. */
static void send_hello(struct relay *relay, const struct ncr_wire_hello *hello)
{
	bool searches = now_ms() >= relay->search_at;

	if (searches)
		relay->search_at = now_ms() + SEARCH_MS;
	relay->knock.header = wire_header(WIRE_KNOCK, hello->header.session);
	memcpy(relay->knock.ephemeral, hello->ephemeral, PUBLIC_KEY_SIZE);
	relay->knocks_left = BATCH;
	send_everywhere(relay, knock_with(relay, (uint8_t[COOKIE_SIZE]){ 0 }), searches);
	send_everywhere(relay, bytes_of(hello, sizeof(*hello)), searches);
}

static void to_token(struct relay *relay)
{
	union {
		struct ncr_wire_hello hello;
		uint8_t bytes[NCR_WIRE_MAX_DATAGRAM];
	} datagram;
	uint64_t now = now_ms();
	ssize_t len;

	if (!relay->silent_since) {
		relay->silent_since = now;
		relay->renew_at = now + SILENCE_MS;
	} else if (now >= relay->renew_at) {
		/* The verdict stands until a whole period has gone by without an error. */
		tell_reachable(relay, !paths_are_shut(&relay->paths));
		paths_renew(&relay->paths);
		relay->renew_at = now_ms() + SILENCE_MS;
	}
	for (int i = 0; i < BATCH; i++) {
		len = read(relay->kernel, &datagram, sizeof(datagram));
		if (len < 0)
			break;
		if (datagram.hello.header.type == NCR_WIRE_HELLO)
			send_hello(relay, &datagram.hello);
		else if (now - relay->silent_since < DOUBT_MS)
			paths_send(&relay->paths, &relay->current, bytes_of(&datagram, len));
		else
			send_everywhere(relay, bytes_of(&datagram, len), true);
	}
	if (paths_are_shut(&relay->paths) && now - relay->silent_since >= DOUBT_MS)
		tell_reachable(relay, false);
}

/* Only the kernel can tell whether a datagram is the token's. */
static bool is_taken(struct relay *relay, struct bytes datagram)
{
	int before = relay->dropped;

	if (write(relay->kernel, datagram.data, datagram.len) < 0)
		return false;
	relay->dropped = ioctl(relay->kernel, NCRIO_RELAY_DROPPED);
	return relay->dropped == before;
}

static void take_datagram(struct relay *relay, struct bytes datagram, const struct path *from)
{
	struct ncr_wire_header header;

	if (!wire_header_parse(&header, datagram))
		return;
	if (header.type == WIRE_COOKIE) {
		if (datagram.len == sizeof(struct wire_cookie) && relay->knocks_left &&
		    header.session == relay->knock.header.session) {
			relay->knocks_left--;
			paths_send(&relay->paths, from,
				   knock_with(relay, datagram.data + sizeof(header)));
		}
		return;
	}
	if (!is_taken(relay, datagram))
		return;
	if (header.type == NCR_WIRE_WELCOME ||
	    (header.type == NCR_WIRE_DATA && !path_equal(from, &relay->current)))
		paths_publish(&relay->paths, from);
	relay->current = *from;
	relay->silent_since = 0;
	relay->paths.refused = false;
	tell_reachable(relay, true);
}

static void to_kernel(struct relay *relay, int socket)
{
	uint8_t buffer[NCR_WIRE_MAX_DATAGRAM];
	struct path from;

	for (int i = 0; i < BATCH; i++) {
		ssize_t len = paths_receive(&relay->paths, socket, buffer, sizeof(buffer), &from);

		if (len < 0)
			return;
		if (len <= NCR_WIRE_MAX_DATAGRAM)
			take_datagram(relay, bytes_of(buffer, len), &from);
	}
}

static void *relay_carry(void *arg)
{
	struct relay *relay = arg;

	paths_start(&relay->paths, &relay->token);
	paths_renew(&relay->paths);
	relay->dropped = ioctl(relay->kernel, NCRIO_RELAY_DROPPED);
	for (;;) {
		struct pollfd fds[FD_COUNT] = {
			[FD_STOP] = { relay->stop, POLLIN, 0 },
			[FD_KERNEL] = { relay->kernel, POLLIN, 0 },
		};

		if (poll(fds, FD_COUNT, paths_watch(&relay->paths, fds + FD_PATHS)) < 0)
			continue;
		if (fds[FD_STOP].revents || (fds[FD_KERNEL].revents & ~POLLIN))
			break;
		for (int i = 0; i < PATH_SOCKETS; i++)
			if (fds[FD_PATHS + i].revents)
				to_kernel(relay, i);
		paths_serve(&relay->paths, fds + FD_PATHS);
		if (fds[FD_KERNEL].revents)
			to_token(relay);
	}
	paths_stop(&relay->paths);
	relay->ended = true;
	return NULL;
}

struct relay *relay_start(int kernel, const struct whereabouts *token)
{
	struct relay *relay = allocated(calloc(1, sizeof(*relay)));

	relay->token = *token;
	relay->kernel = kernel;
	relay->is_reachable = true;
	relay->stop = eventfd(0, EFD_CLOEXEC);
	if (relay->stop < 0 || fcntl(kernel, F_SETFL, O_NONBLOCK) ||
	    (errno = pthread_create(&relay->thread, NULL, relay_carry, relay)))
		die_errno("cannot start a relay");
	return relay;
}

bool relay_has_ended(struct relay *relay)
{
	return relay->ended;
}

void relay_stop(struct relay *relay)
{
	eventfd_write(relay->stop, 1);
	pthread_join(relay->thread, NULL);
	close(relay->kernel);
	close(relay->stop);
	free(relay);
}
