// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/report.h"
#include "control.h"
#include "door.h"
#include "guesses.h"
#include "secure-memory.h"
#include "session.h"
#include "zia/shared/bluetooth.h"

struct call {
	int client;
	struct control_request request;
	struct bytes attachment;
	struct control_reply *reply;
};

static int listener;
static int clients[CONTROL_CLIENTS];	/* -1 if free */
static int pairing_client = -1;
static bool stopping;

/* Returns false. */
__printf(3, 4) static bool refuse(struct call *call, enum status status, const char *fmt, ...)
{
	va_list args;

	call->reply->status = status;
	va_start(args, fmt);
	vsnprintf(call->reply->message, sizeof(call->reply->message), fmt, args);
	va_end(args);
	return false;
}

static void check_saved(struct call *call, int err)
{
	if (err)
		refuse(call, STATUS_SYSTEM, "cannot save the token's state: %s", strerror(-err));
}

static bool try_pin(struct call *call, uint32_t seconds)
{
	uint32_t wait = guesses_wait();
	int err;

	if (wait)
		return refuse(call, STATUS_REFUSED, "after %u wrong PINs, wait %s before the next",
			      guesses_wrong(), duration_text(wait));
	err = guesses_spend();
	if (err)
		return refuse(call, STATUS_SYSTEM, "cannot count this guess, so it is not made: %s",
			      strerror(-err));
	err = vault_unlock(call->request.key, seconds);
	if (err == -EKEYREJECTED) {
		note("wrong PIN");
		wait = guesses_wait();
		return refuse(call, STATUS_BAD_INPUT, "the PIN is wrong%s", !wait ? "" :
			      xformat("; wait %s before the next", duration_text(wait)));
	}
	if (err)
		return refuse(call, STATUS_SYSTEM, "cannot read the token's state: %s",
			      strerror(-err));
	guesses_forgive();
	return true;
}

static void do_unlock(struct call *call)
{
	try_pin(call, call->request.seconds);
}

static void do_lock(struct call *call)
{
	(void)call;
	vault_lock();
}

static void do_change_pin(struct call *call)
{
	uint32_t left = howmany(vault_time_left(), 1000);

	if (!try_pin(call, left))
		return;
	check_saved(call, vault_change_key(&call->request.new_key));
}

static void do_import(struct call *call)
{
	uint8_t receipt[RECEIPT_SIZE];
	int err = vault_import(call->attachment, true, receipt);

	if (err)
		refuse(call, err == -ENXIO ? STATUS_BAD_INPUT :
		       err == -EXDEV ? STATUS_REFUSED : status_of(-err),
		       "cannot take the update: %s", update_error(err));
	else
		sessions_forget_revoked();
}

static void do_unbind(struct call *call)
{
	int err = vault_unbind(call->request.name);

	if (err == -ENOENT)
		refuse(call, STATUS_NOT_FOUND, "no host '%s' is bound; see 'zia-token hosts'",
		       call->request.name);
	else if (err)
		refuse(call, STATUS_SYSTEM, "the host is unbound only until the next unlock: %s",
		       strerror(-err));
}

static void do_pair(struct call *call)
{
	if (pairing_client >= 0) {
		refuse(call, STATUS_CONFLICT, "another 'zia-token pair' is waiting; end it first");
		return;
	}
	pairing_client = call->client;
	approval_open();
}

static void do_approve(struct call *call)
{
	int err = call->client == pairing_client ? approval_grant(call->request.seconds) : -ESRCH;

	if (err == -EMLINK)
		refuse(call, STATUS_REFUSED, "%d hosts are bound; unbind one first", MAX_BINDINGS);
	else if (err == -ESRCH || err == -EXDEV)
		refuse(call, STATUS_REFUSED, "that host can no longer be approved; pair again");
	else
		check_saved(call, err);
}

static void do_stop(struct call *call)
{
	(void)call;
	stopping = true;
}

static const struct {
	void (*run)(struct call *call);
	bool needs_unlock;
} ops[] = {
	[CONTROL_STATUS] = { NULL, false },
	[CONTROL_UNLOCK] = { do_unlock, false },
	[CONTROL_LOCK] = { do_lock, false },
	[CONTROL_CHANGE_PIN] = { do_change_pin, true },
	[CONTROL_IMPORT] = { do_import, true },
	[CONTROL_UNBIND] = { do_unbind, true },
	[CONTROL_PAIR] = { do_pair, true },
	[CONTROL_APPROVE] = { do_approve, true },
	[CONTROL_STOP] = { do_stop, false },
};

static void control_describe(struct token_status *token)
{
	const struct identity *identity = vault_identity();
	const struct update *update;

	token->pid = getpid();
	token->settings = *network_settings();
	token->listening = network_socket(0) >= 0 || settings_adapter(&token->settings) != NO_ADAPTER;
	token->unlocked_for = howmany(vault_time_left(), 1000);
	token->wrong_pins = guesses_wrong();
	token->pin_wait = guesses_wait();
	if (!token->unlocked_for)
		return;

	token->request.role = NCR_ROLE_TOKEN;
	memcpy(token->request.key, identity->key, PUBLIC_KEY_SIZE);
	memcpy(token->request.box_key, identity->box_key, PUBLIC_KEY_SIZE);
	token->bindings = *vault_bindings();
	for (size_t i = 0; i < token->bindings.count; i++)
		token->connected[i] = sessions_include(token->bindings.list[i].key);
	token->certified = identity->certified;
	if (!token->certified)
		return;

	update = &identity->update;
	token->revoked = update_revokes(update, identity->key);
	memcpy(token->authority, update->authority, PUBLIC_KEY_SIZE);
	token->cert = update->cert;
	memcpy(token->user, update->user, NAME_SIZE);
	token->kek_count = update->kek_count;
	memcpy(token->keks, update->keks, sizeof(token->keks));
}

static void send_reply(int client, struct control_reply *reply)
{
	reply->version = CONTROL_VERSION;
	control_describe(&reply->token);
	send(client, reply, sizeof(*reply), MSG_NOSIGNAL);
}

/* Returns false if the client has gone. */
static bool serve_control(int client)
{
	struct call call = { .client = client, .reply = xalloc(sizeof(*call.reply)) };
	struct control_request *request = &call.request;
	struct iovec parts[] = {
		{ request, sizeof(*request) }, { xalloc(UPDATE_MAX_SIZE), UPDATE_MAX_SIZE },
	};
	ssize_t len = readv(client, parts, ARRAY_SIZE(parts));

	if (len <= 0)
		return len < 0 && errno == EAGAIN;
	request->name[NAME_SIZE - 1] = '\0';
	call.attachment = bytes_of(parts[1].iov_base, len - sizeof(*request));
	if ((size_t)len < sizeof(*request) || request->version != CONTROL_VERSION ||
	    request->op >= ARRAY_SIZE(ops))
		refuse(&call, STATUS_BAD_INPUT, "the daemon is of another version; restart it");
	else if (ops[request->op].needs_unlock && !vault_time_left())
		refuse(&call, STATUS_NOT_READY, "the token is locked; run 'zia-token unlock'");
	else if (ops[request->op].run)
		ops[request->op].run(&call);
	sodium_memzero(request, sizeof(*request));
	secure_wipe_stack();
	sessions_expire();
	door_is_open();	/* so that it has seen the bindings before a lock */
	send_reply(client, call.reply);
	return true;
}

static void control_admit(void)
{
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	struct ucred caller;
	socklen_t len = sizeof(caller);

	if (fd < 0)
		return;
	if (!getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &caller, &len) &&
	    (!caller.uid || caller.uid == geteuid())) {
		for_each_row(client, clients) {
			if (*client < 0) {
				*client = fd;
				return;
			}
		}
	}
	close(fd);
}

void control_listen(void)
{
	const struct sockaddr_un address = { AF_UNIX, CONTROL_SOCKET };

	for_each_row(client, clients)
		*client = -1;
	unlink(CONTROL_SOCKET);
	listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (listener < 0 || bind(listener, (const void *)&address, sizeof(address)) ||
	    listen(listener, CONTROL_CLIENTS))
		die_errno("cannot make the control socket");
}

void control_watch(struct pollfd fds[CONTROL_FDS])
{
	for (int i = 0; i < CONTROL_FDS; i++)
		fds[i] = (struct pollfd){ i < CONTROL_CLIENTS ? clients[i] : listener, POLLIN, 0 };
}

bool control_serve(const struct pollfd fds[CONTROL_FDS])
{
	const struct candidate *candidate = approval_candidate();

	if (candidate && pairing_client >= 0) {
		struct control_reply *reply = xalloc(sizeof(*reply));

		reply->candidate = *candidate;
		send_reply(pairing_client, reply);
	}
	for (int i = 0; i < CONTROL_CLIENTS; i++) {
		if (!fds[i].revents || serve_control(clients[i]))
			continue;
		if (clients[i] == pairing_client) {
			pairing_client = -1;
			approval_close();
		}
		close(clients[i]);
		clients[i] = -1;
	}
	if (fds[CONTROL_CLIENTS].revents)
		control_admit();
	return !stopping;
}
