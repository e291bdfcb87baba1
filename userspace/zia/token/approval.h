/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The token's side of pairing. The owner opens it for one offer, and the host commits to its part
 * before it sees the token's. So whoever wants a certain code has one chance in a million.
 */
#ifndef TOKEN_APPROVAL_H
#define TOKEN_APPROVAL_H

#include "network.h"
#include "zia/shared/pairing.h"

/* The host that asks. */
struct candidate {
	enum verdict verdict;		/* if not pending, there is nothing to approve */
	char code[PAIRING_CODE_SIZE];
	char name[NAME_SIZE];
	uint8_t authority[PUBLIC_KEY_SIZE];
};

void approval_open(void);
/* Whether it still waits for an offer. */
bool approval_is_open(void);
/* Returns the candidate once, when it has become known. Otherwise NULL. */
const struct candidate *approval_candidate(void);
/* Errors as vault_bind(), and -ESRCH if no candidate is pending. */
int approval_grant(uint32_t seconds);
/* Declines a candidate that is still pending. */
void approval_close(void);

/* Each takes a datagram of its type's size. */
void approval_on_offer(const struct peer *peer, struct bytes datagram);
void approval_on_reveal(const struct peer *peer, struct bytes datagram);

#endif /* TOKEN_APPROVAL_H */
