// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <linux/ncr.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/report.h"
#include "relay.h"

/*
 * After this much silence the session is over, and the network may have changed: the name is
 * looked up again, and a new socket gets the address and the route of the day.
 */
#define SILENCE_MS	3000
#define RETRY_MS	500
/* After so many datagrams, the other direction has its turn. */
#define BATCH		32

struct relay {
	struct address address;
	int kernel;
	int stop;			/* an eventfd */
	pthread_t thread;
	atomic_bool ended;

	/* The thread's own. */
	int socket;			/* or -1 */
	unsigned int turn;		/* which of the token's addresses to try */
	uint64_t reconnect_at;		/* 0 if all that was sent has been answered */
	bool refused;			/* the network has said no, since @socket was made */
	bool is_unreachable;		/* as the kernel was last told */
	const char *complaint;		/* the last that was logged */
};

/* A silent token may be out of range. These errors say that bringing it near would not help. */
static void relay_note_error(struct relay *relay, int error)
{
	if (relay->refused || (error != ECONNREFUSED && error != ENETUNREACH && error != ENETDOWN &&
			       error != EADDRNOTAVAIL && error != ENOTCONN && error != EPERM))
		return;
	relay->refused = true;
	relay->is_unreachable = true;
	ioctl(relay->kernel, NCRIO_RELAY_REACHABLE, 0);
}

static void relay_clear_error(struct relay *relay)
{
	relay->refused = false;
	relay->is_unreachable = false;
	ioctl(relay->kernel, NCRIO_RELAY_REACHABLE, 1);
}

static void relay_reconnect(struct relay *relay)
{
	const char *why = NULL;
	int fresh = address_connect(&relay->address, relay->turn++, &why);

	relay->reconnect_at = now_ms() + (fresh < 0 ? RETRY_MS : SILENCE_MS);
	if (fresh >= 0) {
		if (relay->socket >= 0)
			close(relay->socket);
		relay->socket = fresh;
		why = NULL;
		/* The verdict stands until a whole period has gone by without an error. */
		if (relay->is_unreachable && !relay->refused)
			relay_clear_error(relay);
		relay->refused = false;
	} else {
		relay_note_error(relay, ENOTCONN);
	}
	/* An address has no character that needs escaping, and note() is for one thread. */
	if (why && why != relay->complaint)
		fprintf(stderr, "%s: cannot reach %s for now: %s\n", program_name,
			relay->address.host, why);
	relay->complaint = why;
}

/* What cannot be sent is lost, as it might be on the way. The kernel sends it again. */
static void to_token(struct relay *relay)
{
	uint8_t datagram[NCR_WIRE_MAX_DATAGRAM];
	ssize_t len;

	if (!relay->reconnect_at)
		relay->reconnect_at = now_ms() + SILENCE_MS;
	else if (now_ms() >= relay->reconnect_at)
		relay_reconnect(relay);
	for (int i = 0; i < BATCH; i++) {
		len = read(relay->kernel, datagram, sizeof(datagram));
		if (len < 0)
			return;
		if (send(relay->socket, datagram, len, 0) >= 0)
			continue;
		relay_note_error(relay, errno);
		/* This error is about an earlier datagram. */
		if (errno == ECONNREFUSED)
			send(relay->socket, datagram, len, 0);
	}
}

static void to_kernel(struct relay *relay)
{
	uint8_t datagram[NCR_WIRE_MAX_DATAGRAM];
	ssize_t len;

	for (int i = 0; i < BATCH; i++) {
		len = recv(relay->socket, datagram, sizeof(datagram), MSG_TRUNC);
		if (len < 0) {
			relay_note_error(relay, errno);
			return;
		}
		if (len > NCR_WIRE_MAX_DATAGRAM || write(relay->kernel, datagram, len) != len)
			continue;
		relay->reconnect_at = 0;
		if (relay->is_unreachable)
			relay_clear_error(relay);
	}
}

static void *relay_carry(void *arg)
{
	struct relay *relay = arg;

	relay_reconnect(relay);
	for (;;) {
		struct pollfd fds[] = {
			{ relay->stop, POLLIN, 0 },
			{ relay->kernel, POLLIN, 0 },
			{ relay->socket, POLLIN, 0 },
		};

		if (poll(fds, ARRAY_SIZE(fds), -1) < 0)
			continue;
		if (fds[0].revents || (fds[1].revents & ~POLLIN))
			break;
		if (fds[2].revents)
			to_kernel(relay);
		if (fds[1].revents)
			to_token(relay);
	}
	relay->ended = true;
	return NULL;
}

struct relay *relay_start(int kernel, const struct address *address)
{
	struct relay *relay = allocated(calloc(1, sizeof(*relay)));

	relay->address = *address;
	relay->kernel = kernel;
	relay->socket = -1;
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
	if (relay->socket >= 0)
		close(relay->socket);
	free(relay);
}
