/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_CHANNEL_H
#define _NCR_TOKEN_CHANNEL_H

#include <linux/ncr_token.h>
#include <linux/types.h>

/* Any datagram. One of type NCR_WIRE_DATA is encrypted and decrypted in place. */
union ncr_datagram {
	struct ncr_wire_header header;
	struct ncr_wire_hello hello;
	struct ncr_wire_welcome welcome;
	struct ncr_wire_finish finish;
	struct {
		struct ncr_wire_data data;
		struct ncr_wire_frame frame;
		u8 fragment[NCR_WIRE_FRAGMENT + NCR_WIRE_TAG_SIZE];
	};
	u8 bytes[NCR_WIRE_MAX_DATAGRAM];
};

/* What a handshake leaves. It starts as zeros. */
struct ncr_channel {
	u8 send_key[NCR_WIRE_KEY_SIZE];
	u8 receive_key[NCR_WIRE_KEY_SIZE];
	u8 hash[NCR_WIRE_HASH_SIZE];
	u64 sent;
	u64 highest;		/* of the counters received */
	u64 seen;		/* bit i stands for the counter @highest - i */
};

size_t ncr_channel_seal(struct ncr_channel *channel, union ncr_datagram *datagram, size_t len);
ssize_t ncr_channel_open(struct ncr_channel *channel, union ncr_datagram *datagram, size_t len);

#endif /* _NCR_TOKEN_CHANNEL_H */
