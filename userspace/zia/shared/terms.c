// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>
#include <stdio.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "common/clock.h"
#include "terms.h"

#define LOOK_EVERY_MS 50

static const struct warning {
	const char *what;
	uint32_t within, unit;
	const char *unit_name, *remedy;
} warnings[] = {
	[TERM_UNLOCK] = { "The token's unlock", 30, MINUTE, "minute",
			  "run 'zia-token unlock' on it" },
	[TERM_BINDING] = { "The token's binding to this host", 7, DAY, "day",
			   "run 'zia-token pair' on it, and 'sudo zia pair' here" },
	[TERM_CERTIFICATE] = { "The token's certificate", 30, DAY, "day",
			       "run 'zia domain renew' on the authority" },
	[TERM_HOST_CERTIFICATE] = { "This host's certificate", 30, DAY, "day",
				    "run 'zia domain renew' on the authority" },
}, loan_warning = { "The recovery unlock", 30, MINUTE, "minute",
		    "to go on, run 'zia unlock --recovery'" },
   key_warning = { "The security key's unlock", 30, MINUTE, "minute", "plug it in again" };

static int64_t seconds_until(uint64_t end)
{
	uint64_t now = time(NULL);

	return end ? (int64_t)MIN(end - MIN(end, now), INT64_MAX) : TERM_UNKNOWN;
}

struct terms terms_of(struct ncr *ncr, const struct ncr_token_status *token)
{
	struct terms terms = { .flags = token->now.flags };
	struct ncr_token_terms told = { 0 };

	if (token->now.state == NCR_TOKEN_PRESENT)
		ncr_token_terms(ncr, token->now.token, &told);
	terms.left[TERM_UNLOCK] = (int64_t)le32toh(told.unlock) ?: TERM_UNKNOWN;
	terms.left[TERM_BINDING] = (int64_t)le32toh(told.binding) ?: TERM_UNKNOWN;
	terms.left[TERM_CERTIFICATE] = seconds_until(token->expires);
	terms.left[TERM_HOST_CERTIFICATE] = seconds_until(token->host_expires);
	return terms;
}

bool term_warning(char text[TERM_WARNING_SIZE], const struct terms *terms, enum term term)
{
	const struct warning *warning = &warnings[term];
	int64_t left = terms->left[term];
	unsigned int count;

	if (term == TERM_UNLOCK && terms->flags & NCR_TOKEN_LENT)
		warning = terms->flags & NCR_TOKEN_STAYS ? &key_warning : &loan_warning;
	if (left <= 0 || left > (int64_t)warning->within * warning->unit)
		return false;
	count = howmany(left, warning->unit);
	snprintf(text, TERM_WARNING_SIZE, "%s ends within %u %s%s, and your files then lock; %s.",
		 warning->what, count, warning->unit_name, count == 1 ? "" : "s", warning->remedy);
	return true;
}

const char *token_state_text(const struct ncr_token_event *token)
{
	if (token_is_security_key(token) && token->state == NCR_TOKEN_AWAY)
		return "plug in the security key, and touch it";
	if (token_is_security_key(token) && token->state == NCR_TOKEN_LOCKED)
		return "the security key needs its PIN; run 'zia unlock'";
	if (token->flags & NCR_TOKEN_UNREACHABLE)
		return "nothing can reach the token; check the network, and that zia-token runs";
	return ncr_token_state_text(token->state);
}

static int token_rank(const struct ncr_token_event *token)
{
	if (token->state == NCR_TOKEN_PRESENT)
		return 3;
	return token->state == NCR_TOKEN_AWAY ? 1 : 2;
}

static int find_best(struct ncr *ncr, uid_t uid, struct ncr_token_status *best)
{
	struct ncr_token_status *tokens;
	ssize_t count = ncr_token_list(ncr, &tokens);
	int rank = 0;

	for (ssize_t i = 0; i < count; i++) {
		const struct ncr_token_event *now = &tokens[i].now;
		bool is_spent = token_is_recovery(now) && now->state != NCR_TOKEN_PRESENT;

		if (now->uid == uid && !is_spent && token_rank(now) > rank) {
			rank = token_rank(now);
			*best = tokens[i];
		}
	}
	ncr_free(tokens);
	return rank;
}

bool user_has_security_key(struct ncr *ncr, uid_t uid, bool *needs_pin)
{
	struct ncr_token_status *tokens;
	ssize_t count = ncr_token_list(ncr, &tokens);
	bool has = false;

	*needs_pin = false;
	for (ssize_t i = 0; i < count; i++) {
		if (tokens[i].now.uid != uid || !token_is_security_key(&tokens[i].now))
			continue;
		has = true;
		*needs_pin |= tokens[i].now.state == NCR_TOKEN_LOCKED;
	}
	ncr_free(tokens);
	return has;
}

bool token_best(struct ncr *ncr, uid_t uid, int patience_ms, struct ncr_token_status *best)
{
	int rank;

	for (; (rank = find_best(ncr, uid, best)) == 1 && patience_ms > 0;
	     patience_ms -= LOOK_EVERY_MS)
		usleep(LOOK_EVERY_MS * 1000);
	return rank;
}
