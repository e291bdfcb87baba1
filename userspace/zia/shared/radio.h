/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A host's Bluetooth channel to one token. It scans for the token's beacon, connects, watches the
 * signal's strength, and starts again whenever the channel ends. One thread has it at a time.
 */
#ifndef ZIA_RADIO_H
#define ZIA_RADIO_H

#include <poll.h>

#include "bluetooth.h"

#define RADIO_FDS 2

struct radio {
	/* Set these, and then call radio_start(). */
	const uint8_t *token_key;	/* NULL for any token that is pairing */
	int near_dbm;			/* 0 if any strength will do */

	enum { RADIO_RESTING, RADIO_SCANNING, RADIO_CONNECTING, RADIO_CONNECTED } phase;
	uint64_t due;			/* when the phase has something to do */
	int mgmt, channel;		/* or -1 */
	struct adapter adapter;
	struct bt_address peer;
	uint8_t psm;			/* the peer's; 0 until one has been seen */
	bool is_near;
	bool tells_strength;		/* it has, on this connection */
	unsigned int weak_readings;	/* in a row */
	const char *trouble;		/* NULL while there is an adapter to use */
};

void radio_start(struct radio *radio);
void radio_stop(struct radio *radio);
/* Returns a timeout for poll(), after which radio_serve() is due in any case. */
int radio_watch(const struct radio *radio, struct pollfd fds[RADIO_FDS]);
void radio_serve(struct radio *radio, const struct pollfd fds[RADIO_FDS]);
/* The channel, if it is up and the token is near enough. Otherwise -1. */
int radio_channel(const struct radio *radio);

#endif /* ZIA_RADIO_H */
