/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The little that we use of the kernel's Bluetooth: L2CAP channels over LE, and the management
 * socket, which needs CAP_NET_ADMIN and works beside bluetoothd. The kernel exports no header for
 * either. Any thread may call these. They leave errno set when they fail.
 */
#ifndef ZIA_BLUETOOTH_H
#define ZIA_BLUETOOTH_H

#include <sys/socket.h>

#include "knock.h"

#define ADAPTER_PREFIX	"hci"
#define NO_ADAPTER	0xffff
#define NO_STRENGTH	127
#define ADVERT_SIZE	28

enum mgmt_command {
	MGMT_READ_INDEX_LIST = 0x03,
	MGMT_READ_INFO = 0x04,
	MGMT_SET_POWERED = 0x05,
	MGMT_SET_LE = 0x0d,
	MGMT_START_DISCOVERY = 0x23,
	MGMT_STOP_DISCOVERY = 0x24,
	MGMT_SET_PRIVACY = 0x2f,
	MGMT_GET_CONN_INFO = 0x31,
	MGMT_READ_ADVERTISING = 0x3d,
	MGMT_ADD_ADVERTISING = 0x3e,
	MGMT_REMOVE_ADVERTISING = 0x3f,
};

enum mgmt_event_code {
	MGMT_COMPLETE = 0x01,
	MGMT_STATUS = 0x02,
	MGMT_INDEX_ADDED = 0x04,
	MGMT_NEW_SETTINGS = 0x06,
	MGMT_DEVICE_FOUND = 0x12,
	MGMT_ADVERTISING_REMOVED = 0x24,
};

#define SETTING_POWERED	(1U << 0)
#define SETTING_LE	(1U << 9)
#define SETTING_PRIVACY	(1U << 13)

/* As the management socket has it. */
struct bt_address {
	uint8_t bytes[6];
	uint8_t type;		/* 1 is public and 2 random, both for LE */
};

struct mgmt_event {
	uint16_t code, adapter;
	struct reader body;	/* a view of @buffer */
	uint8_t buffer[1024];
};

struct adapter {
	uint16_t index;
	struct bt_address address;
	uint32_t settings;
};

int mgmt_open(void);
bool mgmt_send(int mgmt, uint16_t adapter, enum mgmt_command command, struct bytes arguments);
/* Never waits. */
bool mgmt_receive(int mgmt, struct mgmt_event *event);
/* Waits for the result, on a socket of its own. @reply's body is then what the command gave. */
bool mgmt_call(uint16_t adapter, enum mgmt_command command, struct bytes arguments,
	       struct mgmt_event *reply);
bool adapter_read(uint16_t index, struct adapter *adapter);
/* The first that is on, and has LE. */
bool adapter_find(struct adapter *adapter);

void advert_format(uint8_t advert[ADVERT_SIZE], const struct beacon *beacon);
/* From the body of MGMT_DEVICE_FOUND. False unless it is a token's. */
bool advert_parse(struct reader body, struct bt_address *sender, struct beacon *beacon);

/* These sockets do not block, and keep datagrams apart. Listening sets @psm. */
int channel_listen(uint8_t *psm);
int channel_connect(const struct adapter *adapter, const struct bt_address *to, uint8_t psm);

#endif /* ZIA_BLUETOOTH_H */
