// SPDX-License-Identifier: GPL-2.0-or-later
/* The transport that needs no module. A thread signs again for as long as a connection is open. */
#include <poll.h>
#include <pthread.h>
#include <sodium.h>
#include <unistd.h>

#include "common/clock.h"
#include "handshake.h"
#include "netauth/config.h"
#include "netauth/members/known.h"
#include "netauth/options.h"
#include "personal.h"

#define RETRY_MS	1000
/* So that the end of a suspend, or a shorter period, is seen soon. */
#define NAP_MS		1000

static struct route route;
static struct signer signer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t opened = PTHREAD_COND_INITIALIZER;
/* Under the lock. */
static unsigned int connections;
static uint64_t signed_at;
static struct terms terms;
/* When the server ends the session. Its reset may never arrive, so relay() ends then too. */
static _Atomic uint64_t lapse_at;

static int sign_in(bool is_renewal, struct refusal *refusal)
{
	struct terms given;
	int fd = handshake(&route, &signer, is_renewal, &given, refusal);

	if (fd < 0)
		return fd;
	pthread_mutex_lock(&lock);
	terms = given;
	signed_at = now_ms();
	lapse_at = signed_at + terms.period_ms + terms.grace_ms;
	connections += !is_renewal;
	pthread_cond_signal(&opened);
	pthread_mutex_unlock(&lock);
	return fd;
}

static bool renew(struct refusal *refusal)
{
	int fd = sign_in(true, refusal);

	return fd >= 0 && !close(fd);
}

/* Waits for a connection first. */
static int ms_until_renewal(void)
{
	int left;

	pthread_mutex_lock(&lock);
	while (!connections)
		pthread_cond_wait(&opened, &lock);
	left = ms_until(signed_at + terms.period_ms);
	pthread_mutex_unlock(&lock);
	return left;
}

static void *keep_renewing(void *unused)
{
	struct refusal refusal;
	bool is_failing = false;

	for (;;) {
		int left = ms_until_renewal();

		if (left || renew(&refusal)) {
			is_failing = false;
			poll(NULL, 0, left < NAP_MS ? left : NAP_MS);
			continue;
		}
		if (!is_failing)
			note("cannot authenticate again: %s", refusal.text);
		is_failing = true;
		poll(NULL, 0, RETRY_MS);
	}
	return unused;
}

/* The roster is fetched only when it must be, since the authority may be out of reach. */
static struct enrolled *find_route(const char *host)
{
	const struct enrolled *own = enrolled_read(true);
	const struct roster *roster = roster_read(own);
	struct enrolled *known = known_from(own, roster);
	struct refusal refusal;
	int ret = route_find(&route, known, host, &refusal);
	bool is_stale = roster && has_expired(roster_due(roster));

	if ((ret ? refusal.status != STATUS_NOT_READY : is_stale) && personal_refresh(own)) {
		known = known_read();
		ret = route_find(&route, known, host, &refusal);
	}
	if (ret)
		die(refusal.status, "%s", refusal.text);
	return known;
}

static void session_prepare(const char *host, const char *service, bool lasting)
{
	uint32_t port;

	if (!parse_number(service, &port) || !port || port > UINT16_MAX)
		die(STATUS_USAGE, "'%s' is not a port from 1 to 65535", service);
	if (sodium_init() < 0)
		die(STATUS_SYSTEM, "cannot start libsodium");
	config_prefer_personal();
	route.port = port;
	signer = signer_named(option(OPT_IDENTITY), find_route(host));
	if (lasting && signer.rest)
		signer.rest();
}

static void session_start(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, keep_renewing, NULL))
		die(STATUS_SYSTEM, "cannot start a thread");
}

static int session_connect(struct refusal *refusal)
{
	return sign_in(false, refusal);
}

/* A server that waits out one idle period must not find its session ended before that. */
static void session_release(void)
{
	struct refusal refusal;
	bool is_due;

	pthread_mutex_lock(&lock);
	is_due = !--connections && ms_until(lapse_at) && now_ms() - signed_at > terms.grace_ms / 2;
	pthread_mutex_unlock(&lock);
	if (is_due)
		renew(&refusal);
}

const struct transport *transport_choose(void)
{
	static const struct transport own = {
		session_prepare, session_start, session_connect, session_release, &lapse_at
	};

	return &own;
}
