// SPDX-License-Identifier: GPL-2.0-or-later
/* The enrolled hosts that a rule names. */
#include "common/report.h"
#include "netauth/members/known.h"
#include "parser.h"

/* As with users, one that has gone is allowed nothing, and its addresses are still denied. */
static bool add_host(struct policy *policy, struct words *words, const char *name,
		     bool denies, struct prefixes *all)
{
	const struct host *host = enrolled_host_named(policy->hosts, name);
	const char *addresses = NULL;

	if (host)
		addresses = prefixes_text(host->addresses);
	else if (policy->former)
		addresses = metadata_host(policy->former, METADATA_RULE_HOST, name);
	if (!addresses)
		return (policy->is_lenient && !denies) ||
		       words_fail(words, "there is no host '%.80s'; enrol it first", name);
	if (!host && !policy->is_lenient)
		note("the host '%.80s' has gone: it is allowed nothing, and %s is still denied",
		     name, addresses);
	list_add(policy->facts,
		 (struct fact){ METADATA_RULE_HOST, 0, xformat("%s %s", name, addresses) });
	if ((host || denies) && !prefixes_parse(addresses, all))
		return words_fail(words, "the addresses that '%.80s' had are lost", name);
	return true;
}

bool parse_hosts(struct policy *policy, struct words *words, bool denies, struct prefixes *all)
{
	if (!policy->hosts)
		policy->hosts = known_read();
	do {
		const char *name = words_take(words, "an enrolled host's name");

		if (!name || !add_host(policy, words, name, denies, all))
			return false;
	} while (words_accept(words, ","));
	for_each(address, *all)
		*address = prefix_network(*address);
	return true;
}
