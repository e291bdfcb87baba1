/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How a host shows that it knows a token's public key, before the token says who it is, and how a
 * token shows over Bluetooth that it is that one. Documentation/token-links.md explains both.
 * Any thread may call these.
 */
#ifndef ZIA_KNOCK_H
#define ZIA_KNOCK_H

#include "pairing.h"

#define COOKIE_SIZE		16
#define KNOCK_TAG_SIZE		16

struct wire_knock {
	struct ncr_wire_header header;
	uint8_t ephemeral[PUBLIC_KEY_SIZE];	/* of the hello that it stands for */
	uint8_t cookie[COOKIE_SIZE];
	uint8_t tag[KNOCK_TAG_SIZE];
	uint8_t padding[216];
};

struct wire_cookie {
	struct ncr_wire_header header;
	uint8_t cookie[COOKIE_SIZE];
};

/* The service data that a token advertises. It is all zeros but for @psm while it pairs. */
struct beacon {
	uint8_t psm;
	uint8_t nonce[4];
	uint8_t tag[5];
};

void knock_tag(uint8_t tag[KNOCK_TAG_SIZE], const uint8_t token_key[PUBLIC_KEY_SIZE],
	       const struct wire_knock *knock);
void beacon_sign(struct beacon *beacon, const uint8_t token_key[PUBLIC_KEY_SIZE]);
/* @token_key is NULL for any token that is pairing. */
bool beacon_is_of(const struct beacon *beacon, const uint8_t *token_key);

#endif /* ZIA_KNOCK_H */
