// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands connect and proxy. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "door.h"
#include "netauth/background.h"
#include "netauth/commands.h"
#include "netauth/options.h"
#include "netauth/relay.h"
#include "netauth/stream.h"
#include "netauth/threads.h"
#include "transport.h"

static const struct transport *transport;

int refuse(struct refusal *refusal, enum status status, const char *fmt, ...)
{
	va_list args;

	refusal->status = status;
	va_start(args, fmt);
	vsnprintf(refusal->text, sizeof(refusal->text), fmt, args);
	va_end(args);
	return -1;
}

/* Returns zero or -1. It closes a socket that is both @in and @out. */
static int carry(int in, int out, struct refusal *refusal)
{
	int server = transport->connect(refusal);
	const char *failed = server < 0 ? "" : relay(server, in, out, transport->deadline);

	if (failed && server >= 0)
		refuse(refusal, STATUS_SYSTEM, "%s: %s", failed, strerror(errno));
	if (in == out)
		failed ? stream_reset(in) : (void)close(in);
	if (server >= 0) {
		failed ? stream_reset(server) : (void)close(server);
		if (transport->release)
			transport->release();
	}
	return failed ? -1 : 0;
}

void cmd_connect(void)
{
	struct refusal refusal;

	transport = transport_choose();
	transport->prepare(operand(0), operand(1), false);
	signal(SIGPIPE, SIG_IGN);
	if (transport->start)
		transport->start();
	if (!carry(STDIN_FILENO, STDOUT_FILENO, &refusal))
		refusal.status = STATUS_OK;
	else
		note("%s", refusal.text);
	/* The handlers of exit() would free what a renewal may be using. */
	_exit(refusal.status);
}

static void forward_client(int client)
{
	struct refusal refusal;

	if (carry(client, client, &refusal))
		note("%s", refusal.text);
}

void cmd_proxy(void)
{
	uint32_t limit = option_number(OPT_LIMIT, 1, INT32_MAX, DEFAULT_LIMIT);
	struct threads threads;
	struct door door;

	transport = transport_choose();
	transport->prepare(operand(1), operand(2), true);
	door = door_open(operand(0));
	background_if_asked();
	threads_init(&threads, forward_client, limit);
	if (transport->start)
		transport->start();
	for (;;) {
		int client = threads_accept(&threads, door.listener, -1);

		if (client >= 0 && door_admits(door, client))
			threads_start(&threads, client);
		else if (client >= 0)
			stream_reset(client);
	}
}
