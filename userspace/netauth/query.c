// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands who-can and why. The code that enforces the policy gives every verdict. */
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "commands.h"
#include "common/account.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/output.h"
#include "common/report.h"
#include "members/known.h"
#include "module.h"
#include "options.h"
#include "plan.h"
#include "words.h"

struct oracle {
	const struct plan *plan;
	int device;
	struct netauth_query query;
};

/* Where a request comes from, or goes. */
struct origin {
	const char *host;	/* NULL if none has the address */
	struct prefix address;
};

struct origins {
	struct origin *at;
	size_t count;
};

struct answer {
	bool allowed;
	unsigned int line;	/* zero if no line decides */
	const char *reason;
};

static struct oracle query_consult(const char *action)
{
	const char *path = option(OPT_POLICY);
	struct oracle oracle = { .query.flags = path ? NETAUTH_QUERY_TRIAL : 0 };

	need_root(action);
	oracle.plan = plan_make(path ? policy_from_file(path, former_metadata()) :
				       policy_from_metadata(module_metadata()),
				known_read());
	oracle.device = path ? plan_try(oracle.plan) : need(device_open());
	if (!path && !plan_is_in_force(oracle.plan))
		note("accounts or keys have changed since the last load; run 'netauth load'");
	if (oracle.plan->policy->settings.flags & NETAUTH_POLICY_PERMISSIVE)
		note("the policy is permissive: what its rules deny is only logged");
	return oracle;
}

static void set_subject(struct oracle *oracle, uid_t uid, struct groups groups)
{
	oracle->query.uid = uid;
	oracle->query.groups = (uintptr_t)groups.at;
	oracle->query.group_count = groups.count;
}

static struct answer query_ask(const struct oracle *oracle, enum netauth_right right,
			       struct prefix at)
{
	struct netauth_query query = oracle->query;
	struct answer answer = { 0 };

	query.right = right;
	memcpy(query.address, at.address, sizeof(query.address));
	if (ioctl(oracle->device, NETAUTH_IOC_QUERY, &query))
		die_errno("cannot ask the kernel");
	answer.allowed = query.verdict == NETAUTH_ALLOW;
	if (query.rule == NETAUTH_NO_RULE)
		answer.reason = "no rule matches, and that is the default";
	else if (query.tag == TAG_DISABLED)
		answer.reason = "the user is disabled or revoked; see 'netauth status'";
	else if (query.tag == TAG_ERRORS)
		answer.reason = "the policy has errors; see 'netauth check'";
	else
		answer.line = query.tag;
	return answer;
}

static void add_origin(struct origins *origins, const char *host, struct prefix address)
{
	for_each(origin, *origins)
		if (!memcmp(&origin->address, &address, sizeof(address)))
			return;
	list_add(*origins, (struct origin){ host, address });
}

/* A rule about a part of a host's network makes that part an origin of its own. */
static struct origins origins_of(const struct plan *plan, const struct service *service)
{
	struct origins origins = { 0 };
	struct prefixes loopback = { 0 };
	size_t whole;

	for_each(host, plan->hosts)
		for_each(address, host->addresses)
			list_add(origins, (struct origin){ host->name, *address });
	if (service->flags & NETAUTH_SERVICE_LOOPBACK)
		prefixes_parse("127.0.0.0/8,::1", &loopback);
	for_each(address, loopback)
		list_add(origins, (struct origin){ "localhost", *address });

	whole = origins.count;
	for_each(rule, plan->policy->rules) {
		struct prefix part = prefix_of_address(rule->address);

		part.len = rule->prefix_len;
		if (!(rule->rights & RIGHT(LOGIN)) || service->port < rule->first_port ||
		    service->port > rule->last_port)
			continue;
		for (size_t i = 0; i < whole; i++)
			if (prefix_contains(origins.at[i].address, part))
				add_origin(&origins, origins.at[i].host, part);
	}
	return origins;
}

/* An address of @origin that is in none of its parts. False if they cover it. */
static bool pick_address(struct origins origins, const struct origin *origin, struct prefix *at)
{
	*at = prefix_of_address(origin->address.address);
	for (size_t i = 0; i < origins.count; i++) {
		struct prefix part = origins.at[i].address;
		int bit = part.len - 1;

		if (part.len <= origin->address.len || !prefix_contains(part, *at))
			continue;
		/* Step to the first address after that part, and start again. */
		*at = prefix_of_address(part.address);
		for (; bit >= origin->address.len; bit--)
			if ((at->address[bit / 8] ^= 0x80 >> bit % 8) & 0x80 >> bit % 8)
				break;
		if (bit < origin->address.len)
			return false;
		i = SIZE_MAX;
	}
	return true;
}

static void query_show(const struct oracle *oracle, const char *user, enum netauth_right right,
		       const struct origin *origin, struct answer answer)
{
	const struct policy *policy = oracle->plan->policy;
	const char *address = prefix_text(origin->address);

	if (answer.line)
		answer.reason = xformat("%s:%u: %s", policy->path, answer.line,
					words_line(policy->text, answer.line));
	if (!option(OPT_JSON)) {
		const char *line = xformat("%s may %s%s", user, answer.allowed ? "" : "not ",
					   right_name(right));

		if (origin->host)
			line = xformat("%s from %s (%s)", line, origin->host, address);
		else if (right != NETAUTH_RIGHT_OTHER)
			line = xformat("%s at %s", line, address);
		puts(as_text(bytes_of_string(xformat("%s: %s", line, answer.reason))));
		return;
	}
	json_open(NULL, '{');
	json_string("user", user);
	json_string("right", right_name(right));
	json_string("host", origin->host);
	json_string("address", address);
	json_bool("allowed", answer.allowed);
	json_number("line", answer.line);
	json_string("reason", answer.reason);
	json_close('}');
}

static const struct service *find_service(const struct oracle *oracle, const char *name)
{
	const struct service *service = policy_service(oracle->plan->policy, name);

	if (!service)
		die(STATUS_NOT_FOUND, "%s has no service '%s'", oracle->plan->policy->path, name);
	return service;
}

void cmd_who_can(void)
{
	struct oracle oracle = query_consult("ask who may reach a service");
	const struct service *service = find_service(&oracle, operand(0));
	struct origins origins = origins_of(oracle.plan, service);
	bool anyone = false;
	struct prefix at;

	oracle.query.port = service->port;
	if (option(OPT_JSON))
		json_open(NULL, '[');
	for_each(account, oracle.plan->accounts) {
		if (plan_obstacle(oracle.plan, service, account) ||
		    (account > oracle.plan->accounts.at &&
		     account[-1].user->uid == account->user->uid))
			continue;
		set_subject(&oracle, account->user->uid, account->groups);
		for_each(origin, origins) {
			struct answer answer = { 0 };

			if (pick_address(origins, origin, &at))
				answer = query_ask(&oracle, NETAUTH_RIGHT_LOGIN, at);
			if (answer.allowed)
				query_show(&oracle, account->user->name, NETAUTH_RIGHT_LOGIN,
					   origin, answer);
			anyone |= answer.allowed;
		}
	}
	if (option(OPT_JSON))
		json_close(']');
	else if (!anyone)
		note("nobody may reach %s%s", service->name,
		     origins.count ? "" : ": no enrolled host is a peer of the tunnel");
}

static void set_request(struct oracle *oracle, uid_t uid, unsigned int rights)
{
	const struct passwd *account = getpwuid(uid);
	uint32_t port = 0;
	struct stat st;

	set_subject(oracle, uid, account ? groups_of(xformat("%s", account->pw_name),
						     account->pw_gid) : (struct groups){ 0 });
	if (!operand(2) != (rights == RIGHT(OTHER)))
		die(STATUS_USAGE, "%s %s port or service", operand(1),
		    operand(2) ? "takes no" : "needs a");
	if (operand(2) && (!parse_number(operand(2), &port) || port > UINT16_MAX))
		port = find_service(oracle, operand(2))->port;
	oracle->query.port = port;

	if (!option(OPT_PROGRAM))
		return;
	if (stat(option(OPT_PROGRAM), &st))
		die_errno("cannot find the program '%s'", option(OPT_PROGRAM));
	for_each(program, oracle->plan->policy->programs)
		if (program->dev == st.st_dev && program->ino == st.st_ino)
			oracle->query.program = (uintptr_t)program->path;
}

static struct origins asked_origins(const struct oracle *oracle, unsigned int rights)
{
	struct origins origins = { 0 }, known = { 0 };
	struct origin origin = { .address.len = 128 };
	const char *text = option(OPT_ADDRESS);
	const struct host *host;

	if (rights == RIGHT(LOGIN))
		known = origins_of(oracle->plan, find_service(oracle, operand(2)));
	if (!text && known.count)
		return known;
	if (!text && (rights & (RIGHT(CONNECT_TCP) | RIGHT(CONNECT_UDP))))
		die(STATUS_USAGE, "%s needs the server's --address", operand(1));
	host = text ? enrolled_host_named(oracle->plan->enrolled, text) : NULL;
	if (host)
		text = prefix_text(prefix_of_address(host->addresses.at->address));
	if (text && (!prefix_parse(text, &origin.address) || origin.address.len != 128))
		die(STATUS_USAGE, "'%s' is neither an enrolled host nor one address", text);
	for_each(each, known)
		if (prefix_contains(each->address, origin.address))
			origin.host = each->host;
	list_add(origins, origin);
	return origins;
}

/* What refuses a remote user before any rule is read, or NULL. */
static const char *login_obstacle(struct oracle *oracle, const struct origin *origin)
{
	const struct service *service = find_service(oracle, operand(2));

	for_each(account, oracle->plan->accounts) {
		if (account->user->uid != oracle->query.uid)
			continue;
		if (plan_obstacle(oracle->plan, service, account))
			return plan_obstacle(oracle->plan, service, account);
		set_subject(oracle, account->user->uid, account->groups);
		return origin->host ? NULL : "no enrolled peer of the tunnel has that address";
	}
	return "the user is not enrolled";
}

static unsigned int asked_rights(void)
{
	unsigned int rights = rights_named(operand(1));

	if (!rights)
		die(STATUS_USAGE, "'%s' is not a right; give " RIGHT_WORDS, operand(1));
	rights &= option(OPT_UDP) ? UDP_RIGHTS : ~UDP_RIGHTS;
	if (!rights)
		die(STATUS_USAGE, "--udp goes only with bind and connect");
	if (rights == RIGHT(LOGIN))
		options_check("why login", OPT(PROGRAM), 0);
	if (rights == RIGHT(OTHER))
		options_check("why use-other-protocols", OPT(ADDRESS), 0);
	return rights == RIGHT(AUTHENTICATE) ? rights | RIGHT(CONNECT_TCP) : rights;
}

void cmd_why(void)
{
	unsigned int rights = asked_rights();
	struct oracle oracle = query_consult("ask about a rule");
	uid_t uid = user_parse(operand(0));
	struct origins origins;
	bool allowed = false;
	struct prefix at;

	set_request(&oracle, uid, rights);
	origins = asked_origins(&oracle, rights);
	if (option(OPT_JSON))
		json_open(NULL, '[');
	for_each(origin, origins) {
		bool all = pick_address(origins, origin, &at);

		for (unsigned int left = all ? rights : 0; left; left &= left - 1) {
			enum netauth_right right = __builtin_ctz(left);
			struct answer answer = { 0 };

			if (right == NETAUTH_RIGHT_LOGIN)
				answer.reason = login_obstacle(&oracle, origin);
			if (!answer.reason)
				answer = query_ask(&oracle, right, at);
			query_show(&oracle, user_name(uid), right, origin, answer);
			all &= answer.allowed;
		}
		allowed |= all;
	}
	if (option(OPT_JSON))
		json_close(']');
	output_finish();
	if (!allowed)
		exit(STATUS_REFUSED);
}
