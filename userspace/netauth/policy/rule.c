// SPDX-License-Identifier: GPL-2.0-or-later
/* The statements that become the kernel's rules. */
#include "common/options.h"
#include "parser.h"

#define BINDING		(RIGHT(BIND_TCP) | RIGHT(BIND_UDP))
#define CONNECTING	(RIGHT(CONNECT_TCP) | RIGHT(CONNECT_UDP))

static const struct {
	const char *word;
	unsigned int rights;
} right_words[] = {
	{ "bind", BINDING },
	{ "accept", RIGHT(ACCEPT) },
	{ "connect", CONNECTING },
	{ "authenticate", RIGHT(AUTHENTICATE) },
	{ "change-user", RIGHT(SET_USER) },
	{ "login", RIGHT(LOGIN) },
	{ "use-other-protocols", RIGHT(OTHER) },
	{ "serve", RIGHT(BIND_TCP) | RIGHT(ACCEPT) | RIGHT(SET_USER) },
};

struct ports {
	uint16_t first, last;
};

/* One statement. It becomes a rule for each way to choose from its lists. */
struct draft {
	uint8_t verdict;
	bool is_closing;
	struct subject subject;
	unsigned int rights;
	LIST(struct ports) ports;
	struct prefixes addresses;
	bool names_hosts;	/* so that it matches nothing if they have all gone */
	bool tcp, udp;
};

unsigned int rights_named(const char *word)
{
	for_each_row(row, right_words)
		if (!strcasecmp(row->word, word))
			return row->rights;
	return 0;
}

const char *right_name(enum netauth_right right)
{
	for_each_row(row, right_words)
		if (row->rights >> right & 1)
			return row->word;
	return "";
}

static bool parse_rights(struct words *words, struct draft *draft)
{
	do {
		if (!words->word || !rights_named(words->word))
			return words_expected(words, RIGHT_WORDS);
		draft->rights |= rights_named(words_take(words, RIGHT_WORDS));
	} while (words_accept(words, ","));
	return true;
}

static bool parse_ports(struct words *words, struct draft *draft)
{
	do {
		const char *text = words_take(words, "a port");
		const char *dash = text ? strchrnul(text, '-') : NULL;
		uint32_t first, last;

		if (!text)
			return false;
		if (!parse_number(xformat("%.*s", (int)(dash - text), text), &first) ||
		    !parse_number(*dash ? dash + 1 : text, &last) || first > last ||
		    last > UINT16_MAX)
			return words_fail(words, "'%.80s' is not a port from 0 to 65535, or a "
					  "rising range such as 6000-6063", text);
		/* Whoever writes 8,080 does not mean ports 8 and 80. */
		if (text[0] == '0' && text[1] && text[1] != '-')
			return words_fail(words, "the port '%.80s' starts with a zero; write it "
					  "without zeros or separators", text);
		list_add(draft->ports, (struct ports){ first, last });
	} while (words_accept(words, ","));
	return true;
}

static bool parse_services(struct policy *policy, struct words *words, struct draft *draft)
{
	do {
		const struct service *service = parse_service_name(policy, words);

		if (!service)
			return false;
		list_add(draft->ports, (struct ports){ service->port, service->port });
	} while (words_accept(words, ","));
	draft->tcp = true;
	return true;
}

static bool parse_addresses(struct words *words, struct draft *draft)
{
	do {
		const char *text = words_take(words, "an address");
		struct prefix prefix, network;

		if (!text)
			return false;
		if (!prefix_parse(text, &prefix))
			return words_fail(words, "'%.80s' is not an address or a network, such as "
					  "10.0.0.1 or fd00::/64", text);
		network = prefix_network(prefix);
		if (memcmp(&network, &prefix, sizeof(prefix)) != 0)
			return words_fail(words, "'%s' has bits beyond its length; write %s for "
					  "the network, or %s for the host", text,
					  prefix_text(network),
					  prefix_text(prefix_of_address(prefix.address)));
		list_add(draft->addresses, prefix);
	} while (words_accept(words, ","));
	return true;
}

static bool parse_draft_hosts(struct policy *policy, struct words *words, struct draft *draft)
{
	draft->names_hosts = true;
	return parse_hosts(policy, words, draft->verdict == NETAUTH_DENY, &draft->addresses);
}

static bool has_address(const struct draft *draft)
{
	return draft->addresses.count || draft->names_hosts;
}

static bool parse_place(struct policy *policy, struct words *words, struct draft *draft)
{
	bool ok = true;

	while (ok && words->word) {
		if (!draft->ports.count && words_accept(words, "port"))
			ok = parse_ports(words, draft);
		else if (!draft->ports.count && words_accept(words, "service"))
			ok = parse_services(policy, words, draft);
		else if (!has_address(draft) && words_accept(words, "address"))
			ok = parse_addresses(words, draft);
		else if (!has_address(draft) && words_accept(words, "host"))
			ok = parse_draft_hosts(policy, words, draft);
		else if (words_accept(words, "tcp"))
			draft->tcp = true;
		else if (words_accept(words, "udp"))
			draft->udp = true;
		else
			ok = words_expected(words, "a comma, 'tcp', 'udp', one 'address' or "
					    "'host', or one 'port' or 'service'");
	}
	return ok;
}

static bool names_root_group(const struct subject *subject)
{
	for_each(group, subject->groups)
		if (!*group)
			return true;
	return false;
}

/* Refuses a rule, or a part of one, that could never match. */
static bool check_meaning(const struct policy *policy, struct words *words,
			  const struct draft *draft)
{
	if (draft->tcp && draft->udp)
		return words_fail(words, "'udp' does not go with 'tcp' or a service; name neither "
				  "protocol to mean both");
	if (draft->udp && !draft->is_closing && (draft->rights & ~(BINDING | CONNECTING)))
		return words_fail(words, "'udp' goes only with bind and connect");
	if ((draft->rights & RIGHT(OTHER)) &&
	    (draft->ports.count || has_address(draft) || draft->tcp))
		return words_fail(words, "use-other-protocols takes no address, port or protocol; "
				  "give it a line of its own");
	if ((draft->rights & RIGHT(LOGIN)) && (draft->subject.match & NETAUTH_MATCH_PROGRAM))
		return words_fail(words, "a server cannot see a remote user's program; name it in "
				  "an authenticate rule on the client");
	/* A group may have got that number since the load, which must not stop a revocation. */
	if ((draft->rights & RIGHT(LOGIN)) && !policy->is_lenient &&
	    names_root_group(&draft->subject))
		return words_fail(words, "a remote user never has root's group, 0, so a login rule "
				  "cannot match it; name the users, or another group");
	return true;
}

/* Takes the next digit off @choice, which counts through every combination. */
static size_t rule_choose(size_t *choice, size_t count)
{
	size_t index = *choice % count;

	*choice /= count;
	return index;
}

static struct netauth_rule make_rule(const struct draft *draft, unsigned int line, size_t choice)
{
	const struct subject *who = &draft->subject;
	unsigned int protocols = draft->udp ? UDP_RIGHTS : draft->tcp ? ~UDP_RIGHTS : ~0U;
	struct netauth_rule rule = {
		.tag = line,
		.rights = draft->rights & protocols,
		.verdict = draft->verdict,
		.match = who->match,
	};
	struct ports ports = draft->ports.at[rule_choose(&choice, draft->ports.count)];
	struct prefix prefix = draft->addresses.at[rule_choose(&choice, draft->addresses.count)];

	rule.first_port = ports.first;
	rule.last_port = ports.last;
	rule.prefix_len = prefix.len;
	memcpy(rule.address, prefix.address, sizeof(rule.address));
	if (!prefix.len)
		rule.match |= NETAUTH_MATCH_ANY_ADDRESS;
	if (who->programs.count)
		rule.program = who->programs.at[rule_choose(&choice, who->programs.count)];
	if (who->groups.count)
		rule.gid = who->groups.at[rule_choose(&choice, who->groups.count)];
	if (who->users.count)
		rule.uid = who->users.at[rule_choose(&choice, who->users.count)];
	return rule;
}

/* A double, because the product of five long lists overflows an integer. */
static double count_rules(const struct draft *draft)
{
	const struct subject *who = &draft->subject;

	return (double)draft->ports.count * (double)draft->addresses.count *
	       (double)(who->match & NETAUTH_MATCH_USER ? who->users.count : 1) *
	       (double)(who->match & NETAUTH_MATCH_GROUP ? who->groups.count : 1) *
	       (double)(who->match & NETAUTH_MATCH_PROGRAM ? who->programs.count : 1);
}

static bool rule_expand(struct policy *policy, struct words *words, struct draft *draft)
{
	size_t room = POLICY_MAX_RULES - policy->rules.count - policy->closing.count;

	if (!check_meaning(policy, words, draft))
		return false;
	if (!draft->ports.count)
		list_add(draft->ports, (struct ports){ 0, UINT16_MAX });
	if (!has_address(draft))
		list_add(draft->addresses, (struct prefix){ 0 });
	if (count_rules(draft) > (double)room)
		return words_fail(words, "a policy may have at most %d rules, counting every "
				  "combination from a line's lists; use groups and ranges",
				  POLICY_MAX_RULES);

	for (size_t i = 0; i < (size_t)count_rules(draft); i++) {
		if (draft->is_closing)
			list_add(policy->closing, make_rule(draft, words->line, i));
		else
			list_add(policy->rules, make_rule(draft, words->line, i));
	}
	return true;
}

static bool parse_rule(struct policy *policy, struct words *words, uint8_t verdict)
{
	struct draft draft = { .verdict = verdict };

	return parse_subject(policy, words, verdict == NETAUTH_DENY, &draft.subject) &&
	       (words_accept(words, "to") || words_expected(words, "'to', or a comma")) &&
	       parse_rights(words, &draft) && parse_place(policy, words, &draft) &&
	       rule_expand(policy, words, &draft);
}

bool parse_allow(struct policy *policy, struct words *words)
{
	return parse_rule(policy, words, NETAUTH_ALLOW);
}

bool parse_deny(struct policy *policy, struct words *words)
{
	return parse_rule(policy, words, NETAUTH_DENY);
}

bool parse_protect(struct policy *policy, struct words *words)
{
	struct draft draft = {
		.verdict = NETAUTH_DENY,
		.is_closing = true,
		.subject.match = NETAUTH_MATCH_ANYONE,
		.rights = BINDING | RIGHT(ACCEPT),
	};

	return parse_place(policy, words, &draft) &&
	       (draft.ports.count || words_expected(words, "'port'")) &&
	       rule_expand(policy, words, &draft);
}

bool parse_confine(struct policy *policy, struct words *words)
{
	struct draft draft = {
		.verdict = NETAUTH_DENY,
		.is_closing = true,
		.rights = BINDING | RIGHT(ACCEPT) | CONNECTING | RIGHT(OTHER),
	};

	return parse_subject(policy, words, true, &draft.subject) &&
	       rule_expand(policy, words, &draft);
}
