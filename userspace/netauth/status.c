// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "common/clock.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/output.h"
#include "common/report.h"
#include "fleet/member.h"
#include "members/known.h"
#include "module.h"
#include "options.h"
#include "plan.h"
#include "watch.h"
#include "words.h"

static const char *const counter_names[NETAUTH_COUNTERS] = {
	[NETAUTH_COUNT_LISTENERS] = "listeners",
	[NETAUTH_COUNT_SOCKETS] = "connections",
	[NETAUTH_COUNT_QUEUES] = "workers",
	[NETAUTH_COUNT_SESSIONS] = "sessions",
	[NETAUTH_COUNT_TICKETS] = "tickets",
	[NETAUTH_COUNT_SIGNED] = "signed",
	[NETAUTH_COUNT_FAST] = "fast",
	[NETAUTH_COUNT_RENEWED] = "renewed",
	[NETAUTH_COUNT_REFUSED] = "refused",
	[NETAUTH_COUNT_CUT] = "cut",
	[NETAUTH_COUNT_DENIED] = "denied",
};

/* @value is for programs, and @advice, which may be NULL, only for people. */
static void status_show(const char *name, const char *value, const char *advice)
{
	if (option(OPT_JSON))
		json_string(name, value);
	else
		printf("%-10s %s%s%s\n", name, as_text(bytes_of_string(value ?: "none")),
		       advice ? "; " : "", as_text(bytes_of_string(advice ?: "")));
}

static void show_either(const char *name, bool is_good, const char *good, const char *bad,
			const char *advice)
{
	status_show(name, is_good ? good : bad, is_good ? NULL : advice);
}

static void show_counters(const struct netauth_status *status)
{
	if (option(OPT_JSON))
		json_open("counters", '{');
	for (int i = 0; i < NETAUTH_COUNTERS; i++) {
		const char *start = i == NETAUTH_COUNT_LISTENERS ? "now        " :
				    i == NETAUTH_COUNT_SIGNED ? "\nso far     " : ", ";

		if (option(OPT_JSON))
			json_number(counter_names[i], status->counters[i]);
		else
			printf("%s%s %llu", start, counter_names[i], status->counters[i]);
	}
	if (option(OPT_JSON))
		json_close('}');
	else
		printf("\n");
}

struct member {
	const char *kind, *name, *state, *addresses;
	const struct key *key;
	uint64_t expires;
	bool weak, in_roster;
};

static void show_member(struct member member)
{
	const char *until = member.expires ? day_text(member.expires) : NULL;

	if (!option(OPT_JSON)) {
		printf("%-10s %-16s %-10s %s%s%s%s%s%s\n", member.kind,
		       as_text(bytes_of_string(member.name)), member.state, key_text(member.key),
		       member.addresses ? " " : "", member.addresses ?: "",
		       member.weak ? " weak" : "", until ? " until " : "", until ?: "");
		return;
	}
	json_open(NULL, '{');
	json_string("name", member.name);
	json_string("state", member.state);
	json_string("key", key_text(member.key));
	if (member.addresses)
		json_string("addresses", member.addresses);
	else
		json_bool("weak", member.weak);
	json_string("until", until);
	json_bool("in_roster", member.in_roster);
	json_close('}');
}

static const char *host_state(const struct wireguard *wireguard, const struct host *host)
{
	if (has_expired(host->expires))
		return "expired";
	if (!wireguard_wants(wireguard, host))
		return "this-host";
	return wireguard_vouches(wireguard, host) ? "peer" : "no-peer";
}

/* The policy decides whether a user whose groups are not all known is served. */
static const char **user_problems(const struct enrolled *enrolled, const struct plan *plan)
{
	const char **problems = xalloc(enrolled->users.count * sizeof(*problems));

	if (!plan) {
		for_each(user, enrolled->users)
			problems[user - enrolled->users.at] = account_state_of(user).problem;
		return problems;
	}
	for_each(account, plan->accounts)
		if (account->user == enrolled_user(enrolled, &account->user->key))
			problems[account->user - enrolled->users.at] = account->problem;
	return problems;
}

static void show_members(const struct enrolled *enrolled, const struct wireguard *wireguard,
			 const struct plan *plan)
{
	const char **problem = user_problems(enrolled, plan);

	if (option(OPT_JSON))
		json_open("hosts", '[');
	for_each(host, enrolled->hosts)
		show_member((struct member){
			"host", host->name, host_state(wireguard, host),
			prefixes_text(host->addresses), &host->key, host->expires, false,
			host->in_roster
		});
	if (option(OPT_JSON)) {
		json_close(']');
		json_open("users", '[');
	}
	for_each(user, enrolled->users)
		show_member((struct member){
			"user", user->name, *problem++ ?: "active", NULL, &user->key, user->expires,
			user->weak, user->in_roster
		});
	if (option(OPT_JSON))
		json_close(']');
}

static void show_roster(const struct authority *authority, const struct roster *roster)
{
	const char *staleness = member_staleness(roster);

	status_show("authority", key_text(&authority->key),
		    authority->is_here ? "this host" : NULL);
	status_show("roster", !roster ? "missing" : staleness ? "stale" : "current", staleness);
	if (roster)
		status_show("serial", xformat("%u", roster->serial),
			    xformat("signed on %s", date_text(roster->signed_at)));
}

static void show_to_root(const struct policy *policy, const struct enrolled *enrolled)
{
	const struct plan *plan = policy ? plan_make(policy, enrolled) : NULL;
	struct wireguard wireguard = plan ? plan->wireguard :
					    wireguard_read(enrolled->interface ?: "");

	status_show("host_key", wireguard.problem ? NULL : key_text(&wireguard.key), NULL);
	if (plan) {
		show_either("watcher", watch_is_running(), "running", "stopped",
			    "disabled accounts and new rosters go unnoticed until 'netauth load'");
		show_either("accounts", plan_is_in_force(plan), "current", "stale",
			    "run 'netauth load'");
		show_either("directory", !directory_outage(), "up", "down",
			    "its last answers stand");
	}
	show_members(enrolled, &wireguard, plan);
}

static void show_enrolment(const struct policy *policy)
{
	const struct enrolled *own = enrolled_read(true);
	const struct roster *roster = roster_read(own);

	if (own->authority)
		show_roster(own->authority, roster);
	if (!geteuid())
		show_to_root(policy, known_from(own, roster));
}

static void show_policy(const struct policy *policy, uint32_t flags)
{
	status_show("policy", policy->path, NULL);
	if (*policy->path == '/' && !access(policy->path, R_OK))
		show_either("file", !strcmp(words_read_file(policy->path), policy->text), "loaded",
			    "edited", "run 'netauth load' to apply it");
	if (policy->errors)
		status_show("errors", xformat("%u", policy->errors),
			    "nobody may log in or authenticate until they are mended");
	show_either("mode", !(flags & NETAUTH_STATUS_PERMISSIVE), "enforcing", "permissive",
		    "what the rules deny is only logged");
	status_show("tunnel", *policy->settings.tunnel ? policy->settings.tunnel : NULL, NULL);
	if (*policy->settings.tunnel)
		show_either("link", flags & NETAUTH_STATUS_TUNNEL, "up", "down",
			    "bring it up, or run 'netauth tunnel'");
}

void cmd_status(void)
{
	struct netauth_status status = module_status();
	const struct policy *policy = NULL;

	if (status.flags & NETAUTH_STATUS_POLICY)
		policy = policy_from_metadata(module_metadata());
	if (option(OPT_JSON))
		json_open(NULL, '{');
	show_either("module", !access(NETAUTH_DEVICE, F_OK), "loaded", "missing",
		    "run 'modprobe netauth'");
	show_either("hooks", status.flags & NETAUTH_STATUS_HOOKS, "active", "inactive",
		    "'netauth load' activates them, if bpf is in the kernel's lsm= list");
	if (policy) {
		show_policy(policy, status.flags);
		show_counters(&status);
	} else {
		status_show("policy", NULL, "run 'netauth load'");
	}
	if (!geteuid() || !access(config_file(ENROLLED_FILE), R_OK))
		show_enrolment(policy);
	if (option(OPT_JSON))
		json_close('}');
	output_finish();
	if (!policy)
		exit(STATUS_NOT_READY);
}
