// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the lines of a good policy that decide nothing. */
#include "common/report.h"
#include "policy.h"

#define SUBJECTS	(NETAUTH_MATCH_USER | NETAUTH_MATCH_GROUP | NETAUTH_MATCH_PROGRAM)
#define OF_SERVICES	(RIGHT(LOGIN) | RIGHT(SET_USER))
#define OF_HOSTS	(RIGHT(LOGIN) | RIGHT(AUTHENTICATE))
#define MAX_WARNINGS	20

struct review {
	const struct policy *policy;
	const struct enrolled *enrolled;
	struct prefixes loopback;
};

static struct prefix network_of(const struct netauth_rule *rule)
{
	struct prefix network = prefix_of_address(rule->address);

	network.len = rule->prefix_len;
	return network;
}

/* Whether @wide matches every subject and place that @narrow does. */
static bool rule_covers(const struct netauth_rule *wide, const struct netauth_rule *narrow)
{
	return wide->first_port <= narrow->first_port && wide->last_port >= narrow->last_port &&
	       !(wide->match & SUBJECTS & ~narrow->match) &&
	       (!(wide->match & NETAUTH_MATCH_USER) || wide->uid == narrow->uid) &&
	       (!(wide->match & NETAUTH_MATCH_GROUP) || wide->gid == narrow->gid) &&
	       (!(wide->match & NETAUTH_MATCH_PROGRAM) || wide->program == narrow->program) &&
	       prefix_contains(network_of(wide), network_of(narrow));
}

/* The port of a service with all of @flags. */
static bool has_service(const struct policy *policy, const struct netauth_rule *rule,
			unsigned int flags)
{
	for_each(service, policy->services)
		if (service->port >= rule->first_port && service->port <= rule->last_port &&
		    (service->flags & flags) == flags)
			return true;
	return false;
}

/* Before any host is enrolled, every address looks wrong. */
static bool has_host(const struct review *review, const struct netauth_rule *rule)
{
	if (!review->enrolled->hosts.count || enrolled_host_at(review->enrolled, network_of(rule)))
		return true;
	for_each(loopback, review->loopback)
		if (!prefix_order(*loopback, network_of(rule)) &&
		    has_service(review->policy, rule, NETAUTH_SERVICE_LOOPBACK))
			return true;
	return false;
}

/* Takes @gone out of *@rights, and gives the newer reason if that changed them. */
static const char *rule_out(unsigned int *rights, unsigned int gone, const char *why,
			    const char *before)
{
	bool matters = *rights & gone;

	*rights &= ~gone;
	return matters ? why : before;
}

/* Why none of its rights can ever match, or NULL. @first is the first rule of its line. */
static const char *why_idle(const struct review *review, const struct netauth_rule *rule,
			    const struct netauth_rule *first)
{
	const struct netauth_rule *earlier = review->policy->rules.at;
	unsigned int rights = rule->rights;
	const char *why = NULL;

	if (rights & OF_SERVICES && !has_service(review->policy, rule, 0))
		why = rule_out(&rights, OF_SERVICES, "no service has its port", why);
	if (rights & OF_HOSTS && !has_host(review, rule))
		why = rule_out(&rights, OF_HOSTS, "no enrolled host has its address", why);
	if (rule->match & NETAUTH_MATCH_USER && !rule->uid)
		why = rule_out(&rights, RIGHT(LOGIN), "root is never a remote user", why);
	for (; rights && earlier < first; earlier++)
		if (earlier->rights & rights && rule_covers(earlier, rule))
			why = rule_out(&rights, earlier->rights,
				       xformat("line %u decides first", earlier->tag), why);
	return rights ? NULL : why;
}

void policy_review(const struct policy *policy, const struct enrolled *enrolled)
{
	const struct netauth_rule *first = policy->rules.at, *rule;
	struct review review = { .policy = policy, .enrolled = enrolled };
	size_t left = policy->rules.count - policy->closing.count;
	unsigned int warnings = 0;

	prefixes_parse("127.0.0.0/8,::1", &review.loopback);
	for (; left && warnings < MAX_WARNINGS; first = rule) {
		const char *why = why_idle(&review, first, first);

		for (rule = first + 1; --left && rule->tag == first->tag; rule++)
			if (why && !why_idle(&review, rule, first))
				why = NULL;
		if (why)
			note("%s:%u: this rule can never match: %s", policy->path, first->tag, why);
		warnings += !!why;
	}
}
