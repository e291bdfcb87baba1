// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <linux/ncr_token.h>
#include <sodium.h>
#include <sys/param.h>
#include <unistd.h>

#include "channels.h"
#include "common/clock.h"
#include "common/report.h"
#include "neighbours.h"
#include "network.h"
#include "zia/shared/address.h"
#include "zia/shared/bluetooth.h"

/* While hosts are being answered, the interface is evidently as it was. */
#define QUIET_CHECK_MS	30000
/* A stranger may be a host on a network that the token has just joined. */
#define STRANGER_CHECK_MS 200
#define RECEIVE_BUFFER	(1 << 20)
#define PORT_TRIES	16

/*
 * Senders share these buckets, by a keyed hash. So a flood costs at most 160 operations a second,
 * and one from a single socket leaves most other senders their turn.
 */
#define BUCKETS		16
#define WORK_COST_MS	100
#define WORK_BURST_MS	1000

static const struct family {
	int family;
	int level;
	int want_hops, hops;
	int want_local, local;
	socklen_t address_size, local_size;
} families[NETWORK_SOCKETS] = {
	{ AF_INET, SOL_IP, IP_RECVTTL, IP_TTL, IP_PKTINFO, IP_PKTINFO,
	  sizeof(struct sockaddr_in), sizeof(struct in_pktinfo) },
	{ AF_INET6, SOL_IPV6, IPV6_RECVHOPLIMIT, IPV6_HOPLIMIT, IPV6_RECVPKTINFO, IPV6_PKTINFO,
	  sizeof(struct sockaddr_in6), sizeof(struct in6_pktinfo) },
};

union ancillary {
	struct cmsghdr align;
	uint8_t space[CMSG_SPACE(sizeof(struct in6_pktinfo)) + CMSG_SPACE(sizeof(int))];
};

static struct settings settings;
static int sockets[NETWORK_SOCKETS] = { -1, -1 };
static unsigned int indexes[MAX_INTERFACES];	/* 0 for those that are missing */
static uint64_t checked_at, accepted_at;

static uint8_t bucket_key[crypto_shorthash_KEYBYTES];
static uint64_t busy_until[BUCKETS];

static bool network_enable(int fd, int level, int name)
{
	const int on = 1;

	return !setsockopt(fd, level, name, &on, sizeof(on));
}

/* Returns a negative errno. Sets @port if it was 0. */
static int open_socket(int which, uint16_t *port)
{
	const struct family *family = &families[which];
	/* Both families have the port in the same place, and zeros for any address. */
	struct sockaddr_in6 any = { .sin6_family = family->family, .sin6_port = htons(*port) };
	int fd = socket(family->family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	const int buffer = RECEIVE_BUFFER;
	socklen_t len = sizeof(any);

	if (fd < 0)
		return errno == EAFNOSUPPORT ? 0 : -errno;
	sockets[which] = fd;
	/* Old kernels keep this for root. It only spares us work: each datagram is checked. */
	if (!*settings.interfaces[1])
		setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, settings.interfaces[0], IF_NAMESIZE);
	setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &buffer, sizeof(buffer));
	if ((family->family == AF_INET6 && !network_enable(fd, SOL_IPV6, IPV6_V6ONLY)) ||
	    !network_enable(fd, family->level, family->want_hops) ||
	    !network_enable(fd, family->level, family->want_local) ||
	    !set_hop_limit(fd, family->family) ||
	    bind(fd, (void *)&any, family->address_size) || getsockname(fd, (void *)&any, &len))
		return -errno;
	*port = ntohs(any.sin6_port);
	return 0;
}

static void close_sockets(void)
{
	for_each_row(fd, sockets) {
		if (*fd >= 0)
			close(*fd);
		*fd = -1;
	}
}

static int open_sockets(void)
{
	int err = -EADDRINUSE;

	/* A port that is free for IPv4 may not be for IPv6. */
	for (int tries = settings.port ? 1 : PORT_TRIES; tries && err == -EADDRINUSE; tries--) {
		uint16_t port = settings.port;

		err = open_socket(0, &port) ?: open_socket(1, &port);
		if (err) {
			close_sockets();
			continue;
		}
		settings.port = port;
	}
	return err;
}

/* Only a socket that is bound to its one interface must be made anew with that. */
static int follow_interface(void)
{
	unsigned int first = indexes[0];
	bool has_any = false;

	checked_at = now_ms();
	neighbours_learn();
	for (size_t i = 0; i < MAX_INTERFACES; i++) {
		indexes[i] = *settings.interfaces[i] ? if_nametoindex(settings.interfaces[i]) : 0;
		has_any |= !!indexes[i];
	}
	if (!*settings.interfaces[1] && indexes[0] != first)
		close_sockets();
	return has_any && sockets[0] < 0 ? open_sockets() : 0;
}

void network_start(const struct settings *wanted)
{
	settings = *wanted;
	crypto_shorthash_keygen(bucket_key);
	errno = -follow_interface();
	if (errno == EADDRINUSE)
		die(STATUS_CONFLICT, "port %u is in use; name another in the file 'settings'",
		    settings.port);
	if (errno)
		die_errno("cannot listen on %s, port %u", settings_list_interfaces(&settings),
			  settings.port);
	if (sockets[0] < 0 && settings_adapter(&settings) == NO_ADAPTER)
		note("waiting for the interface %s to appear", settings_list_interfaces(&settings));
	channels_start(&settings);
}

void network_check(void)
{
	uint64_t now = now_ms();
	bool all_is_well = now - accepted_at < NETWORK_CHECK_MS;

	if (now - checked_at >= (all_is_well ? QUIET_CHECK_MS : NETWORK_CHECK_MS))
		follow_interface();
}

const struct settings *network_settings(void)
{
	return &settings;
}

int network_socket(int which)
{
	return sockets[which];
}

static bool is_on_our_link(const struct peer *peer, unsigned int index)
{
	for (size_t i = 0; i < MAX_INTERFACES; i++)
		if (index == indexes[i] && is_neighbour(&peer->address.any, settings.interfaces[i]))
			return true;
	return false;
}

static bool is_near(struct msghdr *message, struct peer *peer)
{
	const struct family *family = &families[peer->socket];
	unsigned int index;
	int hops = 0;

	for (struct cmsghdr *c = CMSG_FIRSTHDR(message); c; c = CMSG_NXTHDR(message, c)) {
		if (c->cmsg_level == family->level && c->cmsg_type == family->hops)
			memcpy(&hops, CMSG_DATA(c), sizeof(hops));
		if (c->cmsg_level == family->level && c->cmsg_type == family->local)
			memcpy(&peer->local, CMSG_DATA(c), family->local_size);
	}
	index = peer->local.v6.ipi6_ifindex;
	if (family->family == AF_INET)
		index = peer->local.v4.ipi_ifindex;
	/* An answer to a search comes from an address of our own. */
	if (family->family == AF_INET6 && IN6_IS_ADDR_MULTICAST(&peer->local.v6.ipi6_addr))
		peer->local.v6.ipi6_addr = in6addr_any;
	if (hops != HOP_LIMIT)
		return false;
	if (!is_on_our_link(peer, index) && now_ms() - checked_at >= STRANGER_CHECK_MS)
		follow_interface();
	return is_on_our_link(peer, index);
}

bool network_receive(int which, struct peer *peer, struct bytes *datagram)
{
	static uint8_t buffer[NCR_WIRE_MAX_DATAGRAM];
	struct iovec vector = { buffer, sizeof(buffer) };
	union ancillary ancillary;
	struct msghdr message = {
		.msg_name = &peer->address, .msg_namelen = sizeof(peer->address),
		.msg_iov = &vector, .msg_iovlen = 1,
		.msg_control = &ancillary, .msg_controllen = sizeof(ancillary),
	};
	ssize_t len;

	memset(peer, 0, sizeof(*peer));
	peer->socket = which;
	len = recvmsg(sockets[which], &message, 0);
	if (len < 0)
		return false;
	if ((message.msg_flags & MSG_TRUNC) || !is_near(&message, peer))
		len = 0;
	else
		accepted_at = now_ms();
	*datagram = bytes_of(buffer, len);
	return true;
}

static void send_over_ip(const struct peer *peer, const void *data, size_t len)
{
	const struct family *family = &families[peer->socket];
	struct iovec vector = { (void *)data, len };
	union ancillary ancillary = {};
	struct msghdr message = {
		.msg_name = (void *)&peer->address, .msg_namelen = family->address_size,
		.msg_iov = &vector, .msg_iovlen = 1,
		.msg_control = &ancillary, .msg_controllen = CMSG_SPACE(family->local_size),
	};

	/* From the address that was asked, or the host's socket would not take it. */
	ancillary.align.cmsg_level = family->level;
	ancillary.align.cmsg_type = family->local;
	ancillary.align.cmsg_len = CMSG_LEN(family->local_size);
	memcpy(ancillary.space + CMSG_LEN(0), &peer->local, family->local_size);
	/* The host asks again for what is lost. */
	sendmsg(sockets[peer->socket], &message, MSG_DONTROUTE);
}

void network_send(const struct peer *peer, const void *data, size_t len)
{
	(peer->socket < NETWORK_SOCKETS ? send_over_ip : channels_send)(peer, data, len);
}

bool network_may_work(const struct peer *peer)
{
	uint8_t hash[crypto_shorthash_BYTES];
	uint64_t now = now_ms(), *busy;

	crypto_shorthash(hash, (const uint8_t *)&peer->address, sizeof(peer->address), bucket_key);
	busy = &busy_until[hash[0] % BUCKETS];
	if (*busy > now + WORK_BURST_MS)
		return false;
	*busy = MAX(*busy, now) + WORK_COST_MS;
	return true;
}
