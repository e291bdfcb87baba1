// SPDX-License-Identifier: GPL-2.0-or-later
#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/report.h"
#include "paths.h"
#include "zia/shared/sighting.h"

enum { SEARCH_V4 = MAX_ADDRESSES, SEARCH_V6, RADIO };

bool whereabouts_equal(const struct whereabouts *a, const struct whereabouts *b)
{
	if (a->count != b->count || memcmp(a->key, b->key, sizeof(a->key)) != 0)
		return false;
	for (size_t i = 0; i < a->count; i++) {
		const struct address *x = &a->addresses[i], *y = &b->addresses[i];

		if (x->kind != y->kind || x->near_dbm != y->near_dbm ||
		    strcmp(x->host, y->host) != 0 || strcmp(x->port, y->port) != 0)
			return false;
	}
	return true;
}

bool path_equal(const struct path *a, const struct path *b)
{
	return a->socket == b->socket &&
	       bytes_equal(bytes_of(&a->to, a->len), bytes_of(&b->to, b->len));
}

static int search_socket(int family)
{
	int fd = socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	const int on = 1, hops = HOP_LIMIT;

	if (fd < 0)
		return fd;
	set_hop_limit(fd, family);
	if (family == AF_INET6)
		setsockopt(fd, SOL_IPV6, IPV6_MULTICAST_HOPS, &hops, sizeof(hops));
	else
		setsockopt(fd, SOL_SOCKET, SO_BROADCAST, &on, sizeof(on));
	return fd;
}

/* A token that is on this host itself is nowhere else. */
static uint16_t port_to_search(const struct address *address)
{
	if (address->kind != ADDRESS_IP)
		return TOKEN_PORT;
	if (!strncmp(address->host, "127.", 4) || !strcmp(address->host, "::1") ||
	    !strcmp(address->host, "localhost"))
		return 0;
	return strtoul(address->port, NULL, 10);
}

void paths_start(struct paths *paths, const struct whereabouts *token)
{
	*paths = (struct paths){ .token = *token, .radio.token_key = paths->token.key };
	for_each_row(fd, paths->sockets)
		*fd = -1;
	for (const struct address *at = token->addresses; at < token->addresses + token->count; at++) {
		if (at->kind == ADDRESS_IP || !paths->search_port)
			paths->search_port = port_to_search(at);
		if (at->kind == ADDRESS_BLUETOOTH) {
			paths->has_radio = true;
			paths->radio.near_dbm = at->near_dbm;
		}
	}
	if (paths->search_port) {
		paths->sockets[SEARCH_V4] = search_socket(AF_INET);
		paths->sockets[SEARCH_V6] = search_socket(AF_INET6);
	}
	radio_start(&paths->radio);
}

void paths_stop(struct paths *paths)
{
	for (int i = 0; i < RADIO; i++)
		if (paths->sockets[i] >= 0)
			close(paths->sockets[i]);
	radio_stop(&paths->radio);
}

void paths_renew(struct paths *paths)
{
	paths->refused = false;
	for (size_t i = 0; i < paths->token.count; i++) {
		const struct address *address = &paths->token.addresses[i];
		const char *why = NULL;
		int fresh;

		if (address->kind != ADDRESS_IP)
			continue;
		fresh = address_connect(address, paths->turn, &why);
		if (fresh >= 0) {
			if (paths->sockets[i] >= 0)
				close(paths->sockets[i]);
			paths->sockets[i] = fresh;
			continue;
		}
		paths->refused = true;
		/* An address has no character that needs escaping, and note() is for one thread. */
		if (why != paths->complaint)
			fprintf(stderr, "%s: cannot reach %s for now: %s\n", program_name,
				address->host, why);
		paths->complaint = why;
	}
	paths->turn++;
}

bool paths_are_shut(const struct paths *paths)
{
	return paths->has_radio ? paths->radio.trouble && (paths->refused || paths->token.count == 1) :
				  paths->refused;
}

int paths_watch(struct paths *paths, struct pollfd fds[PATHS_FDS])
{
	paths->sockets[RADIO] = radio_channel(&paths->radio);
	for (int i = 0; i < PATHS_FDS; i++)
		fds[i] = (struct pollfd){ i < PATH_SOCKETS ? paths->sockets[i] : -1, POLLIN, 0 };
	return paths->has_radio ? radio_watch(&paths->radio, fds + PATH_SOCKETS) : -1;
}

void paths_serve(struct paths *paths, const struct pollfd fds[PATHS_FDS])
{
	if (paths->has_radio)
		radio_serve(&paths->radio, fds + PATH_SOCKETS);
	paths->sockets[RADIO] = radio_channel(&paths->radio);
}

static void note_error(struct paths *paths, int socket)
{
	paths->refused |= socket < MAX_ADDRESSES &&
			  (errno == ECONNREFUSED || errno == ENETUNREACH || errno == ENETDOWN ||
			   errno == EADDRNOTAVAIL || errno == EPERM);
}

ssize_t paths_receive(struct paths *paths, int socket, void *buffer, size_t room, struct path *from)
{
	bool is_search = socket == SEARCH_V4 || socket == SEARCH_V6;
	ssize_t len;

	memset(from, 0, sizeof(*from));
	from->socket = socket;
	from->len = is_search ? sizeof(from->to) : 0;
	len = recvfrom(paths->sockets[socket], buffer, room, MSG_TRUNC,
		       is_search ? &from->to.any : NULL, is_search ? &from->len : NULL);
	if (len < 0)
		note_error(paths, socket);
	return len;
}

void paths_send(struct paths *paths, const struct path *path, struct bytes datagram)
{
	int fd = paths->sockets[path->socket];

	/* ECONNREFUSED is about an earlier datagram. */
	for (int tries = 2; fd >= 0 && tries; tries--) {
		if (sendto(fd, datagram.data, datagram.len, MSG_NOSIGNAL,
			   path->len ? &path->to.any : NULL, path->len) >= 0)
			return;
		note_error(paths, path->socket);
		if (errno != ECONNREFUSED)
			return;
	}
}

void paths_send_all(struct paths *paths, struct bytes datagram)
{
	for (int i = 0; i < PATH_SOCKETS; i++)
		if (i != SEARCH_V4 && i != SEARCH_V6)
			paths_send(paths, &(struct path){ .socket = i }, datagram);
}

/* The all-ones address leaves by the interface that the source address belongs to. */
static void broadcast_from(struct paths *paths, const struct sockaddr_in *own, struct bytes datagram)
{
	struct sockaddr_in all = {
		.sin_family = AF_INET, .sin_port = htons(paths->search_port),
		.sin_addr.s_addr = INADDR_BROADCAST,
	};
	const struct in_pktinfo info = { .ipi_spec_dst = own->sin_addr };
	struct iovec vector = { (void *)datagram.data, datagram.len };
	union {
		struct cmsghdr head;
		uint8_t space[CMSG_SPACE(sizeof(info))];
	} control = { .head = { CMSG_LEN(sizeof(info)), SOL_IP, IP_PKTINFO } };

	memcpy(control.space + CMSG_LEN(0), &info, sizeof(info));
	sendmsg(paths->sockets[SEARCH_V4], &(struct msghdr){
		.msg_name = &all, .msg_namelen = sizeof(all), .msg_iov = &vector, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = sizeof(control),
	}, 0);
}

static void multicast_from(struct paths *paths, const struct sockaddr_in6 *own,
			   struct bytes datagram)
{
	const struct path all = {
		.socket = SEARCH_V6, .len = sizeof(*own),
		.to.v6 = {
			.sin6_family = AF_INET6, .sin6_port = htons(paths->search_port),
			.sin6_addr.s6_addr = { 0xff, 0x02, [15] = 1 },
			.sin6_scope_id = own->sin6_scope_id,
		},
	};

	if (IN6_IS_ADDR_LINKLOCAL(&own->sin6_addr))
		paths_send(paths, &all, datagram);
}

/* A tunnel has no broadcast, and so is left out. */
void paths_search(struct paths *paths, struct bytes datagram)
{
	const unsigned int needed = IFF_UP | IFF_BROADCAST;
	struct ifaddrs *all;

	if (!paths->search_port || getifaddrs(&all))
		return;
	for (const struct ifaddrs *at = all; at; at = at->ifa_next) {
		if (!at->ifa_addr || (at->ifa_flags & needed) != needed)
			continue;
		if (at->ifa_addr->sa_family == AF_INET)
			broadcast_from(paths, (const void *)at->ifa_addr, datagram);
		else if (at->ifa_addr->sa_family == AF_INET6)
			multicast_from(paths, (const void *)at->ifa_addr, datagram);
	}
	freeifaddrs(all);
}

void paths_publish(const struct paths *paths, const struct path *path)
{
	struct sighting seen = { .ip = path->to.v6, .ip_len = path->len };

	if (path->socket == RADIO) {
		seen.radio = paths->radio.peer;
		seen.psm = paths->radio.psm;
	} else if (!path->len) {
		seen.ip_len = sizeof(seen.ip);
		getpeername(paths->sockets[path->socket], (void *)&seen.ip, &seen.ip_len);
	}
	sighting_write(paths->token.key, &seen);
}
