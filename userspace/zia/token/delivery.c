// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>
#include <errno.h>
#include <sys/param.h>

#include "delivery.h"
#include "secure-memory.h"
#include "session.h"
#include "zia/shared/pairing.h"

_Static_assert(UPDATE_MAX_SIZE % DELIVERY_PIECE == 0, "the last piece's padding fits");

/* One at a time: a first piece displaces what was there. */
static struct {
	__le32 number;
	uint32_t length;
	uint32_t received;
	uint8_t data[UPDATE_MAX_SIZE];
} incoming;

static enum delivery delivery_take(uint8_t receipt[RECEIPT_SIZE])
{
	int err = vault_import(bytes_of(incoming.data, incoming.length), false, receipt);

	secure_wipe_stack();
	if (!err)
		sessions_forget_revoked();
	if (err == -EBADMSG || err == -EPROTONOSUPPORT || err == -ENXIO || err == -EXDEV)
		return DELIVERY_REFUSED;
	if (err == -ESTALE || err == -EMEDIUMTYPE)
		return DELIVERY_STALE;
	return err ? DELIVERY_NOT_SAVED : DELIVERY_DONE;
}

/* Returns how much of that piece's update is here. */
static uint32_t delivery_store(const struct wire_piece *piece)
{
	uint32_t offset = le32toh(piece->offset), length = le32toh(piece->length);

	if (!offset) {
		incoming.number = piece->header.session;
		incoming.length = length;
		incoming.received = 0;
	}
	if (incoming.number != piece->header.session || incoming.length != length)
		return 0;
	if (offset == incoming.received) {
		memcpy(incoming.data + offset, piece->data, DELIVERY_PIECE);
		incoming.received = MIN(offset + DELIVERY_PIECE, length);
	}
	return incoming.received;
}

void delivery_on_piece(const struct peer *peer, struct bytes datagram)
{
	struct wire_receipt reply = { .status = DELIVERY_LOCKED };
	struct wire_piece piece;
	uint32_t length;

	memcpy(&piece, datagram.data, sizeof(piece));
	length = le32toh(piece.length);
	if (length > UPDATE_MAX_SIZE || le32toh(piece.offset) >= length)
		return;
	if (vault_time_left()) {
		reply.status = DELIVERY_MORE;
		reply.received = htole32(delivery_store(&piece));
	}
	if (reply.received == piece.length) {
		if (!network_may_work(peer))
			return;
		reply.status = delivery_take(reply.receipt);
	}
	reply.header = wire_header(WIRE_RECEIPT, piece.header.session);
	network_send(peer, &reply, sizeof(reply));
}
