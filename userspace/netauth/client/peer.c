// SPDX-License-Identifier: GPL-2.0-or-later
#ifdef __linux__

#include "lib/netauth/endpoint.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "peer.h"

struct question {
	struct nlmsghdr head;
	struct inet_diag_req_v2 body;
};

/* The attributes that follow are cut off. */
struct reply {
	struct nlmsghdr head;
	union {
		struct nlmsgerr failure;
		struct inet_diag_msg socket;
	};
};

static void set_end(const union endpoint *end, __be32 *address, __be16 *port)
{
	if (end->any.sa_family == AF_INET)
		memcpy(address, &end->v4.sin_addr, sizeof(end->v4.sin_addr));
	else
		memcpy(address, &end->v6.sin6_addr, sizeof(end->v6.sin6_addr));
	*port = htons(endpoint_port(end));
}

static bool ask_kernel(const struct question *question, struct reply *reply)
{
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
	struct sockaddr_nl sender = { 0 };
	socklen_t size = sizeof(sender);
	ssize_t len = -1;
	int error;

	if (fd < 0)
		return false;
	if (send(fd, question, sizeof(*question), 0) > 0)
		len = recvfrom(fd, reply, sizeof(*reply), 0, (void *)&sender, &size);
	if (len < 0)
		error = errno;
	else if (reply->head.nlmsg_type == NLMSG_ERROR)
		error = -reply->failure.error ?: EPROTO;
	else
		error = sender.nl_pid || len != sizeof(*reply) ? EPROTO : 0;
	close(fd);
	errno = error;
	return !error;
}

bool peer_uid(int connection, uid_t *uid)
{
	struct question question = {
		.head = { sizeof(question), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0 },
		.body.sdiag_protocol = IPPROTO_TCP,
		.body.id.idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE },
	};
	union endpoint ours = { .v6 = { 0 } }, theirs = ours;
	struct inet_diag_sockid *id = &question.body.id;
	socklen_t len = sizeof(ours);
	struct reply reply = { 0 };

	if (getsockname(connection, &ours.any, &len) || getpeername(connection, &theirs.any, &len))
		return false;
	question.body.sdiag_family = ours.any.sa_family;
	set_end(&theirs, id->idiag_src, &id->idiag_sport);
	set_end(&ours, id->idiag_dst, &id->idiag_dport);
	/* Had this connection been reset by now, the answer could be about a successor. */
	if (!ask_kernel(&question, &reply) || getpeername(connection, &theirs.any, &len))
		return false;

	/* The kernel falls back on a listener, and a closed socket's uid means nothing. */
	errno = ENOTCONN;
	*uid = reply.socket.idiag_uid;
	return reply.socket.idiag_state != TCP_LISTEN && reply.socket.idiag_inode;
}

#endif
