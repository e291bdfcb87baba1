// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <unistd.h>

#include "common/clock.h"
#include "radio.h"

/* Linux advertises every 1.28 s, so a scan has two chances. */
#define SCAN_MS		3000
#define REST_MS		3000
#define CONNECT_MS	10000
#define READING_MS	1000
/* A body that turns costs some decibels, and one reading may be any amount too weak. */
#define MARGIN_DB	8
#define WEAK_READINGS	3

enum { FD_MGMT, FD_CHANNEL };

static const uint8_t le_only = 1 << 1 | 1 << 2;

static void radio_enter(struct radio *radio, int phase, unsigned int ms)
{
	if (radio->phase == RADIO_SCANNING)
		mgmt_send(radio->mgmt, radio->adapter.index, MGMT_STOP_DISCOVERY,
			  bytes_of(&le_only, sizeof(le_only)));
	if (phase == RADIO_RESTING && radio->channel >= 0) {
		close(radio->channel);
		radio->channel = -1;
	}
	radio->phase = phase;
	radio->due = now_ms() + ms;
}

void radio_start(struct radio *radio)
{
	radio->mgmt = -1;
	radio->channel = -1;
	radio->phase = RADIO_RESTING;
	radio->due = 0;
}

void radio_stop(struct radio *radio)
{
	radio_enter(radio, RADIO_RESTING, 0);
	if (radio->mgmt >= 0)
		close(radio->mgmt);
	radio->mgmt = -1;
}

/* If another program is scanning this is refused, and we hear what that one finds. */
static void radio_scan(struct radio *radio)
{
	if (radio->mgmt < 0)
		radio->mgmt = mgmt_open();
	if (radio->mgmt < 0 || !adapter_find(&radio->adapter)) {
		radio->trouble = "no Bluetooth adapter is on";
		radio_enter(radio, RADIO_RESTING, REST_MS);
		return;
	}
	radio->trouble = NULL;
	mgmt_send(radio->mgmt, radio->adapter.index, MGMT_START_DISCOVERY,
		  bytes_of(&le_only, sizeof(le_only)));
	radio_enter(radio, RADIO_SCANNING, SCAN_MS);
}

static void radio_on_found(struct radio *radio, struct reader body)
{
	struct bt_address sender;
	struct beacon beacon;

	if (radio->channel >= 0 || !advert_parse(body, &sender, &beacon) ||
	    !beacon_is_of(&beacon, radio->token_key))
		return;
	radio->peer = sender;
	radio->psm = beacon.psm;
	radio->is_near = !radio->near_dbm;
	radio->tells_strength = false;
	radio_enter(radio, RADIO_CONNECTING, CONNECT_MS);
	radio->channel = channel_connect(&radio->adapter, &sender, beacon.psm);
}

/* With an adapter that tells no strength, range alone decides. */
static void radio_on_reading(struct radio *radio, struct reader body)
{
	bool failed = get_u8(&body);
	int8_t dbm;

	get_view(&body, sizeof(struct bt_address));
	dbm = (int8_t)get_u8(&body);
	if (failed || body.failed || dbm == NO_STRENGTH) {
		radio->is_near |= !radio->tells_strength;
		return;
	}
	radio->tells_strength = true;
	radio->is_near |= dbm >= radio->near_dbm;
	if (dbm >= radio->near_dbm - MARGIN_DB)
		radio->weak_readings = 0;
	else if (++radio->weak_readings >= WEAK_READINGS)
		radio->is_near = false;
}

static void radio_take_events(struct radio *radio)
{
	struct mgmt_event event;

	while (mgmt_receive(radio->mgmt, &event)) {
		if (event.adapter != radio->adapter.index)
			continue;
		if (event.code == MGMT_DEVICE_FOUND)
			radio_on_found(radio, event.body);
		else if (event.code == MGMT_COMPLETE && radio->phase == RADIO_CONNECTED &&
			 get_u16(&event.body) == MGMT_GET_CONN_INFO)
			radio_on_reading(radio, event.body);
	}
}

static void radio_on_time(struct radio *radio)
{
	if (radio->phase == RADIO_RESTING) {
		radio_scan(radio);
	} else if (radio->phase != RADIO_CONNECTED) {
		radio_enter(radio, RADIO_RESTING, REST_MS);
	} else {
		if (radio->near_dbm)
			mgmt_send(radio->mgmt, radio->adapter.index, MGMT_GET_CONN_INFO,
				  bytes_of(&radio->peer, sizeof(radio->peer)));
		radio_enter(radio, RADIO_CONNECTED, radio->near_dbm ? READING_MS : HOUR * 1000);
	}
}

int radio_watch(const struct radio *radio, struct pollfd fds[RADIO_FDS])
{
	fds[FD_MGMT] = (struct pollfd){ radio->mgmt, POLLIN, 0 };
	fds[FD_CHANNEL] = (struct pollfd){
		radio->channel, radio->phase == RADIO_CONNECTING ? POLLOUT : 0, 0
	};
	return ms_until(radio->due);
}

void radio_serve(struct radio *radio, const struct pollfd fds[RADIO_FDS])
{
	if (fds[FD_CHANNEL].revents & ~POLLOUT)
		radio_enter(radio, RADIO_RESTING, radio->phase == RADIO_CONNECTED ? 0 : REST_MS);
	else if (fds[FD_CHANNEL].revents)
		radio_enter(radio, RADIO_CONNECTED, 0);
	if (fds[FD_MGMT].revents)
		radio_take_events(radio);
	if (!ms_until(radio->due))
		radio_on_time(radio);
}

int radio_channel(const struct radio *radio)
{
	return radio->phase == RADIO_CONNECTED && radio->is_near ? radio->channel : -1;
}
