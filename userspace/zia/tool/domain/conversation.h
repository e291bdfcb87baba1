/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions to a token outside any session, which are repeated until they are answered. */
#ifndef ZIA_CONVERSATION_H
#define ZIA_CONVERSATION_H

#include "zia/shared/address.h"
#include "zia/shared/radio.h"

struct conversation {
	struct address address;
	__le32 number;		/* for the headers */
	int socket;
	struct radio radio;
	unsigned int turn;
	bool answered;		/* from then on, it stays with that one of the token's addresses */
	const char *trouble;	/* why the last question had no answer */
};

/* Dies unless @address has one of the ADDRESS_FORMS. @token_key is NULL when pairing. */
struct conversation conversation_start(const char *address, const uint8_t *token_key);
void conversation_end(struct conversation *talk);
/* Waits for a datagram of @size bytes whose type is one above the question's. */
bool conversation_ask(struct conversation *talk, struct bytes question, void *answer, size_t size,
		      unsigned int patience_ms);

#endif /* ZIA_CONVERSATION_H */
