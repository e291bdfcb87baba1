/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The things whose end locks a token's files, and warnings of that.
 * The PAM module has this too, so nothing here dies or allocates.
 */
#ifndef ZIA_TERMS_H
#define ZIA_TERMS_H

#include <ncr/token.h>

#include "common/bytes.h"

#define TERM_UNKNOWN		(-1)
#define TERM_WARNING_SIZE	200

enum term {
	TERM_UNLOCK,
	TERM_BINDING,
	TERM_CERTIFICATE,
	TERM_HOST_CERTIFICATE,
	TERMS
};

struct terms {
	int64_t left[TERMS];	/* seconds, or TERM_UNKNOWN */
	uint32_t flags;		/* the token's */
};

static inline bool token_is_security_key(const struct ncr_token_event *token)
{
	return token->flags & NCR_TOKEN_STAYS;
}

static inline bool token_is_recovery(const struct ncr_token_event *token)
{
	return token->flags & NCR_TOKEN_LENT && !token_is_security_key(token);
}

/* It asks a token that is present, and never waits for one that is away. */
struct terms terms_of(struct ncr *ncr, const struct ncr_token_status *token);
/* A sentence that says what to do. False while the end is far off. */
bool term_warning(char text[TERM_WARNING_SIZE], const struct terms *terms, enum term term);
/* As ncr_token_state_text(), which does not know the flags. */
const char *token_state_text(const struct ncr_token_event *token);
/* @needs_pin: one is plugged in, and waits for that. */
bool user_has_security_key(struct ncr *ncr, uid_t uid, bool *needs_pin);
/*
 * The token of @uid that is nearest to being of use. While all are silent it waits for an answer,
 * for @patience_ms at most. False if there is none.
 */
bool token_best(struct ncr *ncr, uid_t uid, int patience_ms, struct ncr_token_status *best);

#endif /* ZIA_TERMS_H */
