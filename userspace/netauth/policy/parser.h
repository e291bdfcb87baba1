/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parser's files share. A function that returns false has reported why. */
#ifndef NETAUTH_PARSER_H
#define NETAUTH_PARSER_H

#include "netauth/words.h"
#include "policy.h"

struct ids {
	uint32_t *at;
	size_t count;
};

/* Each list that is named in @match holds alternatives, and the lists must all match. */
struct subject {
	uint8_t match;
	struct ids users, groups, programs;
};

bool parse_subject(struct policy *policy, struct words *words, bool denies,
		   struct subject *subject);
bool parse_programs(struct policy *policy, struct words *words, bool denies, struct ids *ids);
bool parse_hosts(struct policy *policy, struct words *words, bool denies, struct prefixes *all);
/* After "as". */
bool parse_shared_account(struct policy *policy, struct words *words, struct user *account);
/* Sets the number that the name had in the former policy. Returns false if it had none. */
bool policy_recall(const struct policy *policy, struct fact *fact);
/* Takes the name of a service that is declared already, or gives NULL. */
struct service *parse_service_name(struct policy *policy, struct words *words);

/* Each starts after its keyword. */
bool parse_allow(struct policy *policy, struct words *words);
bool parse_deny(struct policy *policy, struct words *words);
bool parse_protect(struct policy *policy, struct words *words);
bool parse_confine(struct policy *policy, struct words *words);

#endif /* NETAUTH_PARSER_H */
