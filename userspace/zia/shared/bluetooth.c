// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "bluetooth.h"
#include "common/digest.h"

#define PROTOCOL_L2CAP		0
#define PROTOCOL_HCI		1
#define CHANNEL_CONTROL		3
#define OPTION_RECEIVE_MTU	13
#define ADDRESS_LE_PUBLIC	1
#define AD_SERVICE_DATA_128	0x21
#define STATUS_DENIED		0x14
#define CALL_MS			10000
#define BACKLOG			4

/* 7a1a0001-6e63-4f72-9d5b-746f6b656e31, backwards as Bluetooth sends it. */
static const uint8_t service[16] = {
	0x31, 0x6e, 0x65, 0x6b, 0x6f, 0x74, 0x5b, 0x9d, 0x72, 0x4f, 0x63, 0x6e, 0x01, 0x00, 0x1a, 0x7a,
};

struct hci_address {
	sa_family_t family;
	uint16_t adapter, channel;
};

struct l2cap_address {
	sa_family_t family;
	uint16_t psm;
	uint8_t bytes[6];
	uint16_t cid;
	uint8_t type;
};

_Static_assert(2 + sizeof(service) + sizeof(struct beacon) == ADVERT_SIZE, "the flags take 3 more");

static int close_failed(int fd)
{
	int error = errno;

	if (fd >= 0)
		close(fd);
	errno = error;
	return -1;
}

int mgmt_open(void)
{
	const struct hci_address address = { AF_BLUETOOTH, NO_ADAPTER, CHANNEL_CONTROL };
	int fd = socket(AF_BLUETOOTH, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, PROTOCOL_HCI);

	return fd < 0 || bind(fd, (const void *)&address, sizeof(address)) ? close_failed(fd) : fd;
}

bool mgmt_send(int mgmt, uint16_t adapter, enum mgmt_command command, struct bytes arguments)
{
	uint8_t buffer[64];
	struct writer out = WRITER(buffer, sizeof(buffer));

	put_u16(&out, command);
	put_u16(&out, adapter);
	put_u16(&out, arguments.len);
	put_bytes(&out, arguments.data, arguments.len);
	return send(mgmt, buffer, out.len, 0) >= 0;
}

bool mgmt_receive(int mgmt, struct mgmt_event *event)
{
	ssize_t len = recv(mgmt, event->buffer, sizeof(event->buffer), 0);

	if (len < 0)
		return false;
	event->body = READER(bytes_of(event->buffer, len));
	event->code = get_u16(&event->body);
	event->adapter = get_u16(&event->body);
	get_u16(&event->body);
	return true;
}

static bool await_result(int mgmt, enum mgmt_command command, struct mgmt_event *reply)
{
	struct pollfd ready = { mgmt, POLLIN, 0 };

	errno = ETIMEDOUT;
	while (poll(&ready, 1, CALL_MS) > 0 && mgmt_receive(mgmt, reply)) {
		uint8_t status;

		if ((reply->code != MGMT_COMPLETE && reply->code != MGMT_STATUS) ||
		    get_u16(&reply->body) != command)
			continue;
		status = get_u8(&reply->body);
		errno = status == STATUS_DENIED ? EPERM : ENODEV;
		return !status;
	}
	return false;
}

bool mgmt_call(uint16_t adapter, enum mgmt_command command, struct bytes arguments,
	       struct mgmt_event *reply)
{
	int mgmt = mgmt_open();
	bool worked = mgmt >= 0 && mgmt_send(mgmt, adapter, command, arguments) &&
		      await_result(mgmt, command, reply);

	close_failed(mgmt);
	return worked;
}

bool adapter_read(uint16_t index, struct adapter *adapter)
{
	struct mgmt_event reply;

	if (!mgmt_call(index, MGMT_READ_INFO, LITERAL(""), &reply))
		return false;
	adapter->index = index;
	adapter->address.type = ADDRESS_LE_PUBLIC;
	get_bytes(&reply.body, adapter->address.bytes, sizeof(adapter->address.bytes));
	get_view(&reply.body, 1 + 2 + 4);	/* its version, its maker, what it could do */
	adapter->settings = get_u32(&reply.body);
	return true;
}

bool adapter_find(struct adapter *adapter)
{
	const uint32_t needed = SETTING_POWERED | SETTING_LE;
	struct mgmt_event reply;
	struct adapter each;

	adapter->index = NO_ADAPTER;
	if (!mgmt_call(NO_ADAPTER, MGMT_READ_INDEX_LIST, LITERAL(""), &reply))
		return false;
	for (unsigned int count = get_u16(&reply.body); count; count--)
		if (adapter_read(get_u16(&reply.body), &each) && each.index < adapter->index &&
		    (each.settings & needed) == needed)
			*adapter = each;
	errno = ENODEV;
	return adapter->index != NO_ADAPTER;
}

void advert_format(uint8_t advert[ADVERT_SIZE], const struct beacon *beacon)
{
	struct writer out = WRITER(advert, ADVERT_SIZE);

	put_u8(&out, ADVERT_SIZE - 1);
	put_u8(&out, AD_SERVICE_DATA_128);
	put_bytes(&out, service, sizeof(service));
	put_bytes(&out, beacon, sizeof(*beacon));
}

bool advert_parse(struct reader body, struct bt_address *sender, struct beacon *beacon)
{
	get_bytes(&body, sender, sizeof(*sender));
	get_view(&body, 1 + 4 + 2);		/* its strength, flags and length */
	while (body.rest.len && !body.failed) {
		struct reader field = READER(get_view(&body, get_u8(&body)));

		if (get_u8(&field) != AD_SERVICE_DATA_128 ||
		    !bytes_equal(get_view(&field, sizeof(service)), bytes_of(service, sizeof(service))))
			continue;
		get_bytes(&field, beacon, sizeof(*beacon));
		return !field.failed;
	}
	return false;
}

static struct l2cap_address l2cap_address(const struct bt_address *address, uint8_t psm)
{
	struct l2cap_address made = { AF_BLUETOOTH, htole16(psm), .type = address->type };

	memcpy(made.bytes, address->bytes, sizeof(made.bytes));
	return made;
}

static int channel_new(const struct bt_address *own)
{
	int fd = socket(AF_BLUETOOTH, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, PROTOCOL_L2CAP);
	const struct l2cap_address address = l2cap_address(own, 0);
	const uint16_t mtu = NCR_WIRE_MAX_DATAGRAM;

	if (fd < 0 || bind(fd, (const void *)&address, sizeof(address)) ||
	    setsockopt(fd, SOL_BLUETOOTH, OPTION_RECEIVE_MTU, &mtu, sizeof(mtu)))
		return close_failed(fd);
	return fd;
}

int channel_listen(uint8_t *psm)
{
	int fd = channel_new(&(struct bt_address){ .type = ADDRESS_LE_PUBLIC });
	struct l2cap_address address = { 0 };
	socklen_t len = sizeof(address);

	if (fd < 0 || listen(fd, BACKLOG) || getsockname(fd, (void *)&address, &len))
		return close_failed(fd);
	*psm = le16toh(address.psm);
	return fd;
}

int channel_connect(const struct adapter *adapter, const struct bt_address *to, uint8_t psm)
{
	const struct l2cap_address address = l2cap_address(to, psm);
	int fd = channel_new(&adapter->address);

	if (fd < 0 || (connect(fd, (const void *)&address, sizeof(address)) && errno != EINPROGRESS))
		return close_failed(fd);
	return fd;
}
