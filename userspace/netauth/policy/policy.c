// SPDX-License-Identifier: GPL-2.0-or-later
/* A policy's statements, and those of them that are not rules. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "common/input.h"
#include "common/options.h"
#include "common/report.h"
#include "netauth/name.h"
#include "parser.h"

static bool parse_mode(struct policy *policy, struct words *words)
{
	if (words_accept(words, "permissive"))
		policy->settings.flags |= NETAUTH_POLICY_PERMISSIVE;
	else if (!words_accept(words, "enforcing"))
		return words_expected(words, "'enforcing' or 'permissive'");
	return true;
}

static bool parse_tunnel(struct policy *policy, struct words *words)
{
	const char *name = words_take(words, "the name of a WireGuard interface");

	if (!name)
		return false;
	if (!name_is_valid(name, INTERFACE_MAX_NAME))
		return words_fail(words, "'%.80s' is not an interface's name, such as wg0", name);
	memcpy(policy->settings.tunnel, name, strlen(name));
	return true;
}

static bool parse_time(struct words *words, uint32_t *ms)
{
	static const struct {
		const char *name;
		uint32_t ms;
	} units[] = { { "ms", 1 }, { "s", 1000 }, { "min", 60000 }, { "h", 3600000 } };
	const char *text = words_take(words, "a time, such as 60s"), *unit;
	unsigned long long number;
	char *end;

	if (!text)
		return false;
	number = strtoull(text, &end, 10);
	unit = *end || !words->word ? end : words_take(words, "a unit");
	for_each_row(row, units) {
		if (!unit || !isdigit((unsigned char)*text) || strcasecmp(unit, row->name) != 0)
			continue;
		if (number > NETAUTH_MAX_MS / row->ms || number * row->ms < NETAUTH_MIN_MS)
			return words_fail(words, "the time must be from 100ms to 24h");
		*ms = number * row->ms;
		return true;
	}
	return words_fail(words, "'%.80s' is not a time; write a whole number and ms, s, min or h",
			  text);
}

static bool parse_reauthenticate(struct policy *policy, struct words *words)
{
	return parse_time(words, &policy->settings.reauth_ms);
}

static bool parse_grace(struct policy *policy, struct words *words)
{
	return parse_time(words, &policy->settings.grace_ms);
}

static bool parse_handshake(struct policy *policy, struct words *words)
{
	return parse_time(words, &policy->settings.handshake_ms);
}

struct service *policy_service(const struct policy *policy, const char *name)
{
	uint32_t port;
	bool is_port = parse_number(name, &port);

	for_each(service, policy->services)
		if (is_port ? service->port == port : !strcasecmp(service->name, name))
			return service;
	return NULL;
}

struct service *parse_service_name(struct policy *policy, struct words *words)
{
	const char *name = words_take(words, "a service's name");
	struct service *service = name ? policy_service(policy, name) : NULL;

	if (name && !service)
		words_fail(words, "there is no service '%.80s'; declare it above this line", name);
	return service;
}

static bool parse_traits(struct policy *policy, struct words *words, struct service *service)
{
	while (words->word) {
		if (words_accept(words, "loopback")) {
			service->flags |= NETAUTH_SERVICE_LOOPBACK;
		} else if (words_accept(words, "no-weak-keys")) {
			service->flags |= NETAUTH_SERVICE_NO_WEAK_KEYS;
		} else if (!(service->flags & NETAUTH_SERVICE_SHARED) &&
			   words_accept(words, "as")) {
			service->flags |= NETAUTH_SERVICE_SHARED;
			if (!parse_shared_account(policy, words, &service->account))
				return false;
		} else {
			return words_expected(words, "'loopback', 'no-weak-keys', one 'as', or the "
					      "end of the line");
		}
	}
	return true;
}

static bool parse_service(struct policy *policy, struct words *words)
{
	const char *name = words_take(words, "a service's name"), *number;
	const struct service *other;
	uint32_t port;

	if (!name)
		return false;
	if (!name_is_valid(name, MAX_NAME) || !isalpha((unsigned char)*name))
		return words_fail(words, "'%.80s' cannot name a service; start with a letter, and "
				  "use " NAME_RULE, name);
	if (!words_accept(words, "port"))
		return words_expected(words, "'port'");
	number = words_take(words, "a port");
	if (!number)
		return false;
	if (!parse_number(number, &port) || !port || port > UINT16_MAX)
		return words_fail(words, "'%.80s' is not a port from 1 to 65535", number);
	other = policy_service(policy, name) ?: policy_service(policy, number);
	if (other)
		return words_fail(words, "line %u already has the service %s on port %u",
				  other->line, other->name, other->port);
	if (policy->services.count == NETAUTH_MAX_SERVICES)
		return words_fail(words, "a policy may have at most %d services",
				  NETAUTH_MAX_SERVICES);

	list_add(policy->services, (struct service){ name, port, .line = words->line });
	list_add(policy->facts, (struct fact){ METADATA_SERVICE, port, name });
	return parse_traits(policy, words, &policy->services.at[policy->services.count - 1]);
}

static bool check_tree(struct words *words, const char *path)
{
	const char *mark = strchr(path, '%');

	if (*path != '/' && strcmp(path, "~") != 0 && strncmp(path, "~/", 2) != 0)
		return words_fail(words, "the path '%.80s' must start with / or ~/", path);
	if (mark && (*path == '~' || mark[1] != 'u' || strchr(mark + 1, '%')))
		return words_fail(words, "'%.80s' may have ~ or one %%u, and no other %%", path);
	if (strlen(path) >= PATH_MAX)
		return words_fail(words, "the path is longer than %d bytes", PATH_MAX - 1);
	return true;
}

static bool parse_workers(struct policy *policy, struct words *words)
{
	struct service *service;
	enum metadata_kind kind;

	if (!words_accept(words, "of"))
		return words_expected(words, "'of'");
	service = parse_service_name(policy, words);
	if (!service)
		return false;
	service->flags |= NETAUTH_SERVICE_CONFINED;
	if (!words_accept(words, "may"))
		return words_expected(words, "'may'");
	if (words_accept(words, "read"))
		kind = METADATA_READ;
	else if (words_accept(words, "write"))
		kind = METADATA_WRITE;
	else if (words_accept(words, "execute"))
		kind = METADATA_EXECUTE;
	else
		return words_expected(words, "'read', 'write' or 'execute'");
	do {
		const char *path = words_take(words, "a path");

		if (!path || !check_tree(words, path))
			return false;
		list_add(policy->facts, (struct fact){ kind, service->port, path });
	} while (words_accept(words, ","));
	return !words->word || words_expected(words, "a comma, or the end of the line");
}

static const struct statement {
	const char *keyword;
	bool (*parse)(struct policy *policy, struct words *words);
	bool is_setting;
} statements[] = {
	{ "allow", parse_allow, false },
	{ "deny", parse_deny, false },
	{ "protect", parse_protect, false },
	{ "confine", parse_confine, false },
	{ "service", parse_service, false },
	{ "workers", parse_workers, false },
	{ "tunnel", parse_tunnel, true },
	{ "mode", parse_mode, true },
	{ "reauthenticate", parse_reauthenticate, true },
	{ "grace", parse_grace, true },
	{ "handshake", parse_handshake, true },
};

static bool parse_statement(struct policy *policy, struct words *words, unsigned int *lines)
{
	for_each_row(row, statements) {
		unsigned int *earlier = &lines[row - statements];

		if (!words_accept(words, row->keyword))
			continue;
		if (row->is_setting && *earlier)
			return words_fail(words, "line %u already sets '%s'", *earlier,
					  row->keyword);
		*earlier = words->line;
		return row->parse(policy, words);
	}
	return words_expected(words, "allow, deny, protect, confine, service, workers, tunnel, "
			      "mode, reauthenticate, grace or handshake");
}

static struct policy *policy_parse(const char *path, const char *text,
				   const struct metadata *former, bool is_lenient)
{
	unsigned int lines[ARRAY_SIZE(statements)] = { 0 };
	struct policy *policy = xalloc(sizeof(*policy));
	struct words words;

	*policy = (struct policy){ .path = path, .text = text, .former = former, .settings = {
		.version = NETAUTH_ABI_VERSION,
		.handshake_ms = 10000,
		.reauth_ms = 60000,
		.grace_ms = 30000,
	} };
	policy->is_lenient = is_lenient;
	words_start(&words, path, text, is_lenient);
	while (words_next_line(&words))
		parse_statement(policy, &words, lines);
	if (words.errors && !is_lenient)
		die(STATUS_BAD_INPUT, "%s has %u error%s; the policy in force is unchanged", path,
		    words.errors, words.errors == 1 ? "" : "s");
	policy->errors = words.errors;
	if (policy->errors)
		policy->settings.flags &= ~NETAUTH_POLICY_PERMISSIVE;
	for_each(rule, policy->closing)
		list_add(policy->rules, *rule);
	return policy;
}

struct policy *policy_from_file(const char *path, const struct metadata *former)
{
	return policy_parse(input_is_stdin(path) ? input_name(path) : path, words_read_file(path),
			    former, false);
}

struct policy *policy_salvage(const char *path, const struct metadata *former)
{
	return policy_parse(path, words_read_file(path), former, true);
}

const char *metadata_text(const struct metadata *metadata, enum metadata_kind kind)
{
	for_each_record(record, metadata)
		if (record->kind == kind)
			return record->text;
	return NULL;
}

struct policy *policy_from_metadata(const struct metadata *metadata)
{
	const char *path = metadata_text(metadata, METADATA_PATH);
	const char *text = metadata_text(metadata, METADATA_TEXT);

	if (!path || !text)
		die(STATUS_CONFLICT,
		    "another program loaded the policy in force; run 'netauth load'");
	return policy_parse(path, text, metadata, true);
}
