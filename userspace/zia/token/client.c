// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

#include "client.h"
#include "commands.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/report.h"
#include "zia/shared/daemon.h"
#include "zia/shared/places.h"

const char *client_folder(void)
{
	return token_folder(option(OPT_STATE));
}

void client_start_daemon(void)
{
	const char *const argv[] = {
		program_beside("zia-token"), "run", "--background",
		xformat("--state=%s", client_folder()), NULL
	};

	if (!daemon_is_running(xformat("%s/" DAEMON_LOCK, client_folder())) && !run_program(argv))
		die(STATUS_NOT_READY, "the daemon did not start; then run 'zia-token unlock'");
}

static int client_connection(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	static int fd = -1;
	int folder;

	if (fd >= 0)
		return fd;
	state_inspect(client_folder());
	/* The folder's own path may be too long for a socket's address. */
	folder = open(client_folder(), O_PATH | O_DIRECTORY | O_CLOEXEC);
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" CONTROL_SOCKET,
		 folder);
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (folder < 0 || fd < 0 || connect(fd, (const void *)&address, sizeof(address))) {
		if (errno == ENOENT || errno == ECONNREFUSED)
			die(STATUS_NOT_READY, "the token is not running; run 'zia-token unlock'");
		die_errno("cannot reach the token in '%s'", client_folder());
	}
	close(folder);
	return fd;
}

static const struct control_reply *client_receive(void)
{
	struct control_reply *reply = xalloc(sizeof(*reply));
	ssize_t len = recv(client_connection(), reply, sizeof(*reply), MSG_TRUNC);

	if (len <= 0)
		die(STATUS_NOT_READY, "the daemon has stopped, or will not talk to this user");
	if (len != sizeof(*reply) || reply->version != CONTROL_VERSION)
		die(STATUS_BAD_INPUT, "the daemon is of another version; restart it");
	if (reply->status != STATUS_OK)
		die(reply->status, "%s", reply->message);
	return reply;
}

const struct token_status *client_call(struct control_request *request, struct bytes attachment)
{
	struct iovec parts[] = {
		{ request, sizeof(*request) }, { (void *)attachment.data, attachment.len },
	};
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) };

	request->version = CONTROL_VERSION;
	/* If this fails, so does what follows. */
	sendmsg(client_connection(), &message, MSG_NOSIGNAL);
	sodium_memzero(request, sizeof(*request));
	return &client_receive()->token;
}

const struct token_status *client_ask(enum control_op op)
{
	struct control_request request = { .op = op };

	return client_call(&request, bytes_of(NULL, 0));
}

const struct token_status *client_unlocked(void)
{
	const struct token_status *token = client_ask(CONTROL_STATUS);

	if (!token->unlocked_for)
		die(STATUS_NOT_READY, "the token is locked; run 'zia-token unlock'");
	return token;
}

const struct candidate *client_await_candidate(void)
{
	return &client_receive()->candidate;
}

void client_await_exit(void)
{
	char byte;

	while (recv(client_connection(), &byte, sizeof(byte), 0) > 0)
		;
}
