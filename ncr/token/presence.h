/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_PRESENCE_H
#define _NCR_TOKEN_PRESENCE_H

#include "link.h"

/* Takes no lock. The results are those of ncr_token_access(), for this token alone. */
int ncr_presence_access(const struct ncr_token *token, const struct ncr_kek_ref *keks,
			unsigned int count);

/* The rest need the token's lock, and leave it to ncr_token_commit_update() to tell anyone. */
void ncr_presence_expect(struct ncr_token *token, ktime_t heard);
void ncr_presence_renew(struct ncr_token *token, const struct ncr_wire_poll *poll, ktime_t sent);
void ncr_presence_lend(struct ncr_token *token, ktime_t span);
ktime_t ncr_presence_review(struct ncr_token *token);
void ncr_presence_end(struct ncr_token *token);

static inline bool ncr_presence_is_securing(const struct ncr_token *token)
{
	return token->losses != token->secured;
}

#endif /* _NCR_TOKEN_PRESENCE_H */
