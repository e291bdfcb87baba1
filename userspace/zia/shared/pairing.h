/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What 'zia' and a token say to each other outside any session: pairing, and the delivery of
 * updates. Documentation/token-formats.md explains both. No answer is longer than its question.
 */
#ifndef ZIA_PAIRING_H
#define ZIA_PAIRING_H

#include "update.h"

#define PAIRING_NONCE_SIZE	32
#define PAIRING_CODE_SIZE	sizeof("123 456")
#define DELIVERY_PIECE		1024

enum pairing_type {
	WIRE_OFFER = 0x80,
	WIRE_IDENTITY = 0x81,
	WIRE_REVEAL = 0x82,
	WIRE_VERDICT = 0x83,
	WIRE_PIECE = 0x84,
	WIRE_RECEIPT = 0x85,
	WIRE_KNOCK = 0x86,
	WIRE_COOKIE = 0x87,
};

struct wire_offer {
	struct ncr_wire_header header;
	uint8_t commitment[NCR_WIRE_HASH_SIZE];		/* to the struct wire_reveal */
	uint8_t knocks;					/* version 0.1.0 does not */
	uint8_t padding[67];
};

struct wire_identity {
	struct ncr_wire_header header;
	uint8_t nonce[PAIRING_NONCE_SIZE];
	uint8_t key[PUBLIC_KEY_SIZE];
	uint8_t box_key[PUBLIC_KEY_SIZE];
	uint8_t certified;
	uint8_t has_bluetooth;
	uint8_t reserved[2];
};

struct wire_reveal {
	struct ncr_wire_header header;
	uint8_t nonce[PAIRING_NONCE_SIZE];
	uint8_t authority[PUBLIC_KEY_SIZE];
	struct ncr_cert cert;
};

enum verdict {
	VERDICT_PENDING = 0,
	VERDICT_APPROVED = 1,
	VERDICT_DECLINED = 2,
	VERDICT_FOREIGN = 3,
	VERDICT_REVOKED = 4,
	VERDICT_OUT_OF_DATE = 5,
};

/* It is not authenticated, and only tells the host whether to go on. */
struct wire_verdict {
	struct ncr_wire_header header;
	uint8_t verdict;
	uint8_t reserved[3];
};

struct wire_piece {
	struct ncr_wire_header header;
	__le32 offset;
	__le32 length;			/* of the whole update */
	uint8_t data[DELIVERY_PIECE];	/* the last is padded with zeros */
};

enum delivery {
	DELIVERY_MORE = 0,
	DELIVERY_DONE = 1,
	DELIVERY_LOCKED = 2,
	DELIVERY_REFUSED = 3,
	DELIVERY_STALE = 4,
	DELIVERY_NOT_SAVED = 5,
};

struct wire_receipt {
	struct ncr_wire_header header;
	__le32 received;
	uint8_t status;			/* enum delivery */
	uint8_t reserved[3];
	uint8_t receipt[RECEIPT_SIZE];	/* with DELIVERY_DONE */
};

struct ncr_wire_header wire_header(uint8_t type, __le32 session);
/* False unless @datagram starts with a header of our version. */
bool wire_header_parse(struct ncr_wire_header *header, struct bytes datagram);

void pairing_commit(uint8_t commitment[NCR_WIRE_HASH_SIZE], const struct wire_reveal *reveal);
void pairing_code(char code[PAIRING_CODE_SIZE], const struct wire_reveal *reveal,
		  const struct wire_identity *identity);
/* Why a pairing failed, as either side may say it. */
const char *verdict_text(enum verdict verdict);

#endif /* ZIA_PAIRING_H */
