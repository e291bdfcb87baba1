// SPDX-License-Identifier: GPL-2.0-or-later
/* What the netauth command reads: a policy, the enrolled keys, what it saved, and a log. */
#include <grp.h>
#include <pwd.h>

#include "common/memory.h"
#include "netauth/accounts/directory.h"
#include "netauth/commands.h"
#include "netauth/members/arguments.h"
#include "netauth/members/known.h"
#include "netauth/module.h"
#include "netauth/options.h"
#include "netauth/policy/policy.h"
#include "netauth/portable/signer.h"
#include "netauth/words.h"
#include "target.h"

/* seeds.py knows this key. */
static const char enrolled_keys[] =
	"version 1\nuser alice 1001 QUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE=\n"
	"host mail QUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE= 10.77.0.1, fd77::/64\n";
static bool wants_json;
static const char *first_operand = "log";

const char *__wrap_option(unsigned int which);
const char *__wrap_operand(size_t index);

const char *__wrap_option(unsigned int which)
{
	return which == OPT_JSON && wants_json ? "" : NULL;
}

const char *__wrap_operand(size_t index)
{
	return index ? NULL : first_operand;
}

const char *config_file(const char *name)
{
	return name;
}

void config_make_dir(void)
{
}

void config_keep(const char *name, struct bytes data, mode_t mode)
{
	(void)mode;
	scratch_file(name, data.data, data.len);
}

bool directory_id(enum database database, const char *name, uint32_t *id)
{
	*id = strlen(name);
	return database == DB_PASSWD ? !!getpwnam(name) : !!getgrnam(name);
}

/* What the language accepts, the kernel must not refuse. */
static void check_rule(const struct policy *policy, const struct netauth_rule *rule)
{
	assert(rule->rights && rule->rights < 1U << NETAUTH_RIGHT_COUNT);
	assert(rule->verdict == NETAUTH_ALLOW || rule->verdict == NETAUTH_DENY);
	assert(rule->first_port <= rule->last_port);
	assert(!(rule->match & NETAUTH_MATCH_ANY_ADDRESS) != !rule->prefix_len);
	assert(!(rule->match & NETAUTH_MATCH_ANYONE) !=
	       !(rule->match & (NETAUTH_MATCH_USER | NETAUTH_MATCH_GROUP | NETAUTH_MATCH_PROGRAM)));
	assert(!(rule->match & NETAUTH_MATCH_PROGRAM) || rule->program < policy->programs.count);
	assert(rule->prefix_len <= 128);
	for (unsigned int bit = rule->prefix_len; bit < 128; bit++)
		assert(!(rule->address[bit / 8] & 0x80 >> bit % 8));
}

bool fuzz_policy(const uint8_t *data, size_t len)
{
	const struct policy *policy;
	uint32_t line = 0;

	scratch_file(ENROLLED_FILE, enrolled_keys, strlen(enrolled_keys));
	policy = policy_from_file(scratch_file("policy", data, len), NULL);
	forbid_exit();
	policy_review(policy, known_read());
	assert(policy->rules.count <= POLICY_MAX_RULES);
	for_each(rule, policy->rules) {
		check_rule(policy, rule);
		assert(rule->tag == line || *words_line(policy->text, rule->tag));
		line = rule->tag;
	}
	return policy->rules.count;
}

/* Whatever errors it has, the kernel must not refuse what is left. */
bool fuzz_saved_policy(const uint8_t *data, size_t len)
{
	const struct metadata metadata = { memcpy(xalloc(len), data, len), len };
	const struct policy *policy;

	if (!metadata_is_well_formed(&metadata))
		return false;
	scratch_file(ENROLLED_FILE, enrolled_keys, strlen(enrolled_keys));
	policy = policy_from_metadata(&metadata);
	forbid_exit();
	for_each(rule, policy->rules)
		check_rule(policy, rule);
	return !policy->errors;
}

bool fuzz_answers(const uint8_t *data, size_t len)
{
	const char *question = "passwd:ldap:erin", *text;
	struct answers *answers;
	struct nss_entry entry;

	forbid_exit();
	scratch_file(ANSWERS_FILE, data, len);
	answers = answers_read();
	text = answers_recall(answers, question);
	answers_write(answers);
	assert(!strcmp(text ?: "none", answers_recall(answers_read(), question) ?: "none"));
	return text && entry_parse(text, &entry);
}

/* What was read can be written, and then says the same. */
bool fuzz_enrolled(const uint8_t *data, size_t len)
{
	const struct enrolled *first, *again;

	scratch_file(ENROLLED_FILE, data, len);
	first = enrolled_read(true);
	forbid_exit();
	enrolled_write(first);
	again = enrolled_read(true);

	assert(first->users.count == again->users.count);
	assert(first->hosts.count == again->hosts.count);
	for_each(user, first->users) {
		const struct user *same = enrolled_user(again, &user->key);

		assert(same && !strcmp(user->name, same->name));
		assert(user->uid == same->uid && user->revoked == same->revoked);
		assert(user->weak == same->weak && user->expires == same->expires);
	}
	assert(first->bad_lines.count == again->bad_lines.count);
	return !first->bad_lines.count && (first->users.count || first->hosts.count);
}

/* Whatever a roster says, no key that this host's own file has revoked comes back. */
bool fuzz_roster(const uint8_t *data, size_t len)
{
	const struct key authority = { { 1 } };
	const struct roster *roster, *again;
	const struct enrolled *known;
	const char *problem;
	struct enrolled *own;

	forbid_exit();
	roster = roster_parse("roster", xtext(bytes_of(data, len)), &authority, &problem);
	assert(!roster != !problem);
	if (!roster)
		return false;
	again = roster_parse("roster", roster->text, &authority, &problem);
	assert(again && !strcmp(again->text, roster->text));

	scratch_file(ENROLLED_FILE, enrolled_keys, strlen(enrolled_keys));
	own = enrolled_read(false);
	enrolled_revoke_user(own, "alice", NULL);
	known = known_from(own, roster);
	assert(enrolled_user(known, &own->users.at->key)->revoked);
	for_each(host, known->hosts)
		assert(!enrolled_revokes_host(known, &host->key));
	return true;
}

/* What reaches a client with no module: its agent's answers, a public key and an invitation. */
bool fuzz_client(const uint8_t *data, size_t len)
{
	struct bytes reply = bytes_of(data, len);
	uint8_t signature[SIGNATURE_SIZE];
	struct enrolled own = { 0 };
	struct keys keys = { 0 };
	struct key key;

	first_operand = xtext(reply);
	if (agent_parse_keys(reply, &keys) || agent_parse_signature(reply, signature) ||
	    key_parse_ssh(first_operand, &key))
		return true;
	invitation_accept(&own);
	forbid_exit();
	first_operand = invitation_text(own.authority);
	invitation_accept(&own);
	return true;
}

bool fuzz_log(const uint8_t *data, size_t len)
{
	scratch_file(ENROLLED_FILE, enrolled_keys, strlen(enrolled_keys));
	scratch_file("log", data, len);
	wants_json = len & 1;
	cmd_verify_log();
	return true;
}
