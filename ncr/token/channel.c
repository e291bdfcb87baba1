// SPDX-License-Identifier: GPL-2.0-only
/* Encrypted datagrams, each of which is taken at most once. */

#include <crypto/chacha20poly1305.h>
#include <linux/bitops.h>
#include <linux/errno.h>

#include "channel.h"

#define HEAD		sizeof(struct ncr_wire_data)
#define OVERHEAD	(HEAD + sizeof(struct ncr_wire_frame) + NCR_WIRE_TAG_SIZE)

static_assert(sizeof_field(union ncr_datagram, bytes) == OVERHEAD + NCR_WIRE_FRAGMENT);
static_assert(sizeof(union ncr_datagram) == NCR_WIRE_MAX_DATAGRAM);
static_assert(offsetofend(union ncr_datagram, fragment) == NCR_WIRE_MAX_DATAGRAM);

/* Takes a header, a frame and a fragment of @len bytes. Returns the datagram's length. */
size_t ncr_channel_seal(struct ncr_channel *channel, union ncr_datagram *datagram, size_t len)
{
	u8 *text = datagram->bytes + HEAD;

	datagram->data.counter = cpu_to_le64(channel->sent);
	chacha20poly1305_encrypt(text, text, sizeof(datagram->frame) + len, datagram->bytes, HEAD,
				 channel->sent++, channel->send_key);
	return OVERHEAD + len;
}

static bool is_new(const struct ncr_channel *channel, u64 counter)
{
	u64 age = channel->highest - counter;

	return counter > channel->highest ||
	       (age < NCR_WIRE_WINDOW && !(channel->seen & BIT_ULL(age)));
}

static void mark_seen(struct ncr_channel *channel, u64 counter)
{
	if (counter > channel->highest) {
		u64 step = counter - channel->highest;

		channel->seen = step < NCR_WIRE_WINDOW ? channel->seen << step : 0;
		channel->highest = counter;
	}
	channel->seen |= BIT_ULL(channel->highest - counter);
}

/* Returns the length of the fragment. */
ssize_t ncr_channel_open(struct ncr_channel *channel, union ncr_datagram *datagram, size_t len)
{
	u8 *text = datagram->bytes + HEAD;
	u64 counter;

	if (len < OVERHEAD)
		return -EBADMSG;
	counter = le64_to_cpu(datagram->data.counter);
	if (!is_new(channel, counter) ||
	    !chacha20poly1305_decrypt(text, text, len - HEAD, datagram->bytes, HEAD, counter,
				      channel->receive_key))
		return -EBADMSG;
	mark_seen(channel, counter);
	return len - OVERHEAD;
}
