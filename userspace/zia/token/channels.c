// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <unistd.h>

#include "advertiser.h"
#include "channels.h"
#include "common/clock.h"
#include "common/report.h"
#include "zia/shared/bluetooth.h"

enum { FD_LISTENER = MAX_CHANNELS, FD_ADVERTISER };

static int descriptors[CHANNELS_FDS];
static uint64_t favoured_at[MAX_CHANNELS];

void channels_start(const struct settings *settings)
{
	uint32_t adapter = settings_adapter(settings);
	uint8_t psm;

	for_each_row(fd, descriptors)
		*fd = -1;
	if (adapter == NO_ADAPTER)
		return;
	descriptors[FD_LISTENER] = channel_listen(&psm);
	if (descriptors[FD_LISTENER] < 0)
		die_errno("cannot listen on Bluetooth");
	descriptors[FD_ADVERTISER] = advertiser_start(adapter, psm);
}

void channels_stop(void)
{
	advertiser_stop();
}

void channels_watch(struct pollfd fds[CHANNELS_FDS])
{
	advertiser_check();
	for (int i = 0; i < CHANNELS_FDS; i++)
		fds[i] = (struct pollfd){ descriptors[i], POLLIN, 0 };
}

static void channel_close(int which)
{
	if (descriptors[which] >= 0)
		close(descriptors[which]);
	descriptors[which] = -1;
	favoured_at[which] = 0;
}

void channels_serve(const struct pollfd fds[CHANNELS_FDS])
{
	int fd, place = 0;

	for (int i = 0; i < MAX_CHANNELS; i++)
		if (fds[i].revents & ~POLLIN)
			channel_close(i);
	fd = fds[FD_LISTENER].revents ?
	     accept4(descriptors[FD_LISTENER], NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK) : -1;
	if (fd < 0)
		return;
	for (int i = 1; i < MAX_CHANNELS; i++)
		if (favoured_at[i] < favoured_at[place])
			place = i;
	channel_close(place);
	descriptors[place] = fd;
	favoured_at[place] = 1;
	advertiser_renew();
}

bool channels_receive(int which, struct peer *peer, struct bytes *datagram)
{
	static uint8_t buffer[NCR_WIRE_MAX_DATAGRAM];
	ssize_t len = recv(descriptors[which], buffer, sizeof(buffer), 0);

	memset(peer, 0, sizeof(*peer));
	peer->socket = NETWORK_SOCKETS + which;
	peer->address.v4.sin_port = which;
	*datagram = bytes_of(buffer, len > 0 ? len : 0);
	return len > 0;
}

void channels_send(const struct peer *peer, const void *data, size_t len)
{
	send(descriptors[peer->socket - NETWORK_SOCKETS], data, len, MSG_NOSIGNAL);
}

void channels_favour(const struct peer *peer)
{
	if (peer->socket >= NETWORK_SOCKETS)
		favoured_at[peer->socket - NETWORK_SOCKETS] = now_ms();
}
