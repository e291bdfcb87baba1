/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The Bluetooth channels that hosts have opened to the token. Anyone in range can open one. */
#ifndef TOKEN_CHANNELS_H
#define TOKEN_CHANNELS_H

#include <poll.h>

#include "network.h"

#define MAX_CHANNELS	8
#define CHANNELS_FDS	(MAX_CHANNELS + 2)

/* Does nothing unless the settings name an adapter. */
void channels_start(const struct settings *settings);
void channels_stop(void);
/* The first MAX_CHANNELS are for channels_receive(). */
void channels_watch(struct pollfd fds[CHANNELS_FDS]);
void channels_serve(const struct pollfd fds[CHANNELS_FDS]);

/* As network_receive() and network_send(). */
bool channels_receive(int which, struct peer *peer, struct bytes *datagram);
void channels_send(const struct peer *peer, const void *data, size_t len);
/* @peer has sent something authentic, so its channel is the last to give way. */
void channels_favour(const struct peer *peer);

#endif /* TOKEN_CHANNELS_H */
