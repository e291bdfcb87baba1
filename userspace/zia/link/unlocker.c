// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/process.h"
#include "common/report.h"
#include "links.h"
#include "unlocker.h"
#include "zia/shared/daemon.h"
#include "zia/shared/places.h"
#include "zia/shared/unlock-request.h"

#define BACKLOG		4
#define WRONG_DELAY_S	1

int unlocker_listen(void)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address;

	folder_make(run_folder(), 0755);
	if (fd >= 0 && unlock_address(&address, run_folder())) {
		unlink(address.sun_path);
		if (!bind(fd, (void *)&address, sizeof(address)) &&
		    !chmod(address.sun_path, 0666) && !listen(fd, BACKLOG))
			return fd;
	}
	note("only root can unlock: cannot listen in '%s': %s", run_folder(),
	     strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

static void set_reply(struct unlock_reply *reply, enum status status, const char *text)
{
	reply->status = status;
	snprintf(reply->text, sizeof(reply->text), "%.*s", (int)strcspn(text, "\n"), text);
}

/* A process of its own does it, so that no KEK is ever in this one. */
static void run_unlock(const struct unlock_request *request, size_t secret_len,
		       struct unlock_reply *reply)
{
	const char *const with_key[] = {
		program_beside("zia-fido2"), "open", xformat("%u", request->uid), "--pin-file=-", NULL
	};
	const char *const with_code[] = {
		program_beside("zia"), "unlock", "--recovery", "--password-file=-",
		xformat("--user=%u", request->uid), xformat("--for=%us", request->seconds), NULL
	};
	char *said = xalloc(sizeof(reply->text));
	int ends[2], status;
	pid_t child = -1;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		set_reply(reply, STATUS_SYSTEM, strerror(errno));
		return;
	}
	if (write_all(ends[0], bytes_of(request->secret, secret_len)) && !shutdown(ends[0], SHUT_WR))
		child = spawn(request->seconds ? with_code : with_key, (struct spawn_options){
			.input = ends[1], .output = ends[1], .errors = ends[1],
		});
	close(ends[1]);
	if (child < 0) {
		set_reply(reply, STATUS_SYSTEM, xformat("cannot run zia: %s", strerror(errno)));
	} else {
		recv(ends[0], said, sizeof(reply->text), MSG_WAITALL);
		status = child_wait(child, 0);
		/* A failure begins with the program's name. */
		set_reply(reply, WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SYSTEM,
			  status && strchr(said, ' ') ? strchr(said, ' ') + 1 : said);
	}
	close(ends[0]);
}

static void serve_client(int client, uid_t caller)
{
	const struct timeval patience = { .tv_sec = 2 };
	struct unlock_request *request = xalloc(sizeof(*request));
	struct unlock_reply reply = { 0 };
	ssize_t len;

	setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	len = recv(client, request, sizeof(*request), MSG_TRUNC);
	len -= (ssize_t)offsetof(struct unlock_request, secret);
	if (caller && !links_have(caller))
		set_reply(&reply, STATUS_REFUSED, "no token of yours is paired here; ask root");
	else if (len < 0 || (size_t)len > sizeof(request->secret))
		set_reply(&reply, STATUS_BAD_INPUT, "the request is too short or too long");
	else if (caller && caller != request->uid)
		set_reply(&reply, STATUS_REFUSED, "only root can name another user");
	else
		run_unlock(request, len, &reply);

	note("uid %u asked for an unlock: %s", caller, *reply.text ? reply.text : "done");
	if (reply.status == STATUS_BAD_INPUT)
		sleep(WRONG_DELAY_S);
	send(client, &reply, sizeof(reply), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void unlocker_serve(int listener)
{
	int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	const void *mark = memory_mark();
	struct ucred caller;
	socklen_t len = sizeof(caller);

	if (client < 0)
		return;
	if (!getsockopt(client, SOL_SOCKET, SO_PEERCRED, &caller, &len))
		serve_client(client, caller.uid);
	close(client);
	memory_release(mark);
}
