// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/report.h"
#include "unlock-request.h"

bool unlock_address(struct sockaddr_un *address, const char *folder)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	errno = ENAMETOOLONG;
	return (size_t)snprintf(address->sun_path, sizeof(address->sun_path), "%s/unlock",
				folder) < sizeof(address->sun_path);
}

/* The secret goes to nobody but root. */
static bool unlock_connect(int fd, const char *folder)
{
	struct sockaddr_un address;
	struct ucred peer;
	socklen_t len = sizeof(peer);

	if (!unlock_address(&address, folder) || connect(fd, (void *)&address, sizeof(address)) ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &len))
		return false;
	errno = EPERM;
	return !peer.uid;
}

static bool unlock_exchange(int fd, const uint32_t head[2], struct bytes secret,
			      struct unlock_reply *reply)
{
	struct iovec parts[] = {
		{ (void *)head, offsetof(struct unlock_request, secret) },
		{ (void *)secret.data, secret.len },
	};
	const struct msghdr message = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) };
	ssize_t len;

	if (sendmsg(fd, &message, MSG_NOSIGNAL) < 0)
		return false;
	do {
		errno = ECONNRESET;
		len = recv(fd, reply, sizeof(*reply), 0);
	} while (len < 0 && errno == EINTR);
	return len == sizeof(*reply);
}

void unlock_ask(const char *folder, uid_t uid, uint32_t seconds, struct bytes secret,
		  struct unlock_reply *reply)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	if (fd < 0 || !unlock_connect(fd, folder) ||
	    !unlock_exchange(fd, (uint32_t[]){ uid, seconds }, secret, reply)) {
		reply->status = STATUS_NOT_READY;
		snprintf(reply->text, sizeof(reply->text),
			 "cannot ask zia-link: %m; start it, or run 'zia unlock' as root");
	}
	reply->text[sizeof(reply->text) - 1] = '\0';
	if (fd >= 0)
		close(fd);
}
