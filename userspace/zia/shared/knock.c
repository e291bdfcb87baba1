// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>

#include "common/digest.h"
#include "knock.h"

#define FIELD(field) bytes_of(field, sizeof(field))

_Static_assert(sizeof(struct wire_knock) == sizeof(struct ncr_wire_welcome), "no amplification");

void knock_tag(uint8_t tag[KNOCK_TAG_SIZE], const uint8_t token_key[PUBLIC_KEY_SIZE],
	       const struct wire_knock *knock)
{
	hmac_pieces(tag, KNOCK_TAG_SIZE, token_key,
		    PIECES(LITERAL("NCR knock 1"), bytes_of(knock, offsetof(struct wire_knock, tag))));
}

void beacon_sign(struct beacon *beacon, const uint8_t token_key[PUBLIC_KEY_SIZE])
{
	hmac_pieces(beacon->tag, sizeof(beacon->tag), token_key,
		    PIECES(LITERAL("NCR beacon 1"), FIELD(beacon->nonce)));
}

bool beacon_is_of(const struct beacon *beacon, const uint8_t *token_key)
{
	struct beacon expected = { .psm = beacon->psm };

	if (token_key) {
		memcpy(expected.nonce, beacon->nonce, sizeof(expected.nonce));
		beacon_sign(&expected, token_key);
	}
	return !sodium_memcmp(&expected, beacon, sizeof(expected));
}
