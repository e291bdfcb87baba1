// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands connect and proxy. */
#include <netauth.h>
#include <signal.h>
#include <unistd.h>

#include "commands.h"
#include "common/memory.h"
#include "common/report.h"
#include "lib/netauth/endpoint.h"
#include "lib/netauth/key.h"
#include "module.h"
#include "options.h"
#include "peer.h"
#include "process.h"
#include "relay.h"

void cmd_connect(void)
{
	int connection = need(netauth_connect(operand(0), operand(1), NETAUTH_NONBLOCK));
	const char *failed;

	signal(SIGPIPE, SIG_IGN);
	failed = relay(connection, STDIN_FILENO, STDOUT_FILENO);
	if (failed)
		die(STATUS_SYSTEM, "%s: %s", failed, strerror(errno));
}

static int listen_locally(const char *text)
{
	const char *colon = strrchr(text, ':');
	const char *host = colon ? xformat("%.*s", (int)(colon - text), text) : "127.0.0.1";
	const union endpoint *local;
	struct addrinfo *found;
	const int on = 1;
	int fd;

	need(endpoint_resolve(host, need(metadata_port(colon ? colon + 1 : text)), &found));
	local = (const void *)found->ai_addr;
	if (found->ai_family == AF_INET ? ntohl(local->v4.sin_addr.s_addr) >> 24 != IN_LOOPBACKNET :
					  !IN6_IS_ADDR_LOOPBACK(&local->v6.sin6_addr))
		die(STATUS_USAGE, "%s is not a loopback address; only there can the proxy tell who "
		    "connects", host);
	fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, SOMAXCONN))
		die_errno("cannot listen on %s", text);
	freeaddrinfo(found);
	return fd;
}

/* So that the other end cannot take a failure for the end of the data. */
static void connect_reset(int connection)
{
	const struct linger at_once = { .l_onoff = 1 };

	setsockopt(connection, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
	close(connection);
}

static noreturn void connect_forward(int client)
{
	int server = netauth_connect(operand(1), operand(2), NETAUTH_NONBLOCK);
	const char *failed;

	signal(SIGPIPE, SIG_IGN);
	failed = server < 0 ? netauth_error() : relay(server, client, client);
	if (!failed)
		_exit(STATUS_OK);
	note("%s", failed);
	connect_reset(client);
	if (server >= 0)
		connect_reset(server);
	_exit(STATUS_SYSTEM);
}

static bool is_ours(int client)
{
	uid_t uid;

	if (!peer_uid(client, &uid))
		note("refused a connection whose owner is unknown: %s", strerror(errno));
	else if (uid != geteuid())
		note("refused a connection from uid %u; this proxy is only for uid %u", uid,
		     geteuid());
	else
		return true;
	return false;
}

void cmd_proxy(void)
{
	struct pollfd listener = { .events = POLLIN };
	struct ncr_object *key;
	struct children children;

	children_start(&children, option_number(OPT_LIMIT, 1, INT32_MAX, DEFAULT_LIMIT));
	need(device_ready("start the proxy"));
	need(metadata_port(operand(2)));
	need(key_find(geteuid(), &key));
	listener.fd = listen_locally(operand(0));
	background_if_asked();

	for (;;) {
		int client;

		children_poll(&children, &listener, 1);
		client = accept4(listener.fd, NULL, NULL, SOCK_NONBLOCK);
		if (client < 0) {
			if (errno != EAGAIN && errno != ECONNABORTED)
				note_and_pause(strerror(errno));
		} else if (!is_ours(client)) {
			connect_reset(client);
		} else if (children_fork(&children)) {
			close(client);
		} else {
			close(listener.fd);
			connect_forward(client);
		}
	}
}
