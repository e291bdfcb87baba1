// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/output.h"
#include "common/report.h"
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
		       advice ? "; " : "", advice ?: "");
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

static void show_member(const char *kind, const char *name, const char *state,
			const struct key *key, const char *addresses)
{
	if (!option(OPT_JSON)) {
		printf("%-10s %-16s %-10s %s%s%s\n", kind, as_text(bytes_of_string(name)), state,
		       key_text(key), addresses ? " " : "", addresses ?: "");
		return;
	}
	json_open(NULL, '{');
	json_string("name", name);
	json_string("state", state);
	json_string("key", key_text(key));
	if (addresses)
		json_string("addresses", addresses);
	json_close('}');
}

/* The policy decides whether a user whose groups are not all known is served. */
static const char *state_of(const struct user *user, const struct plan *plan)
{
	if (plan)
		for_each(account, plan->accounts)
			if (account->user == user)
				return account->problem ?: "active";
	return account_state_of(user).problem ?: "active";
}

static void show_members(const struct enrolled *enrolled, const struct wireguard *wireguard,
			 const struct plan *plan)
{
	if (option(OPT_JSON))
		json_open("hosts", '[');
	for_each(host, enrolled->hosts)
		show_member("host", host->name,
			    wireguard_vouches(wireguard, host) ? "peer" : "no-peer", &host->key,
			    prefixes_text(host->addresses));
	if (option(OPT_JSON)) {
		json_close(']');
		json_open("users", '[');
	}
	for_each(user, enrolled->users)
		show_member("user", user->name, state_of(user, plan), &user->key, NULL);
	if (option(OPT_JSON))
		json_close(']');
}

static void show_to_root(const struct policy *policy)
{
	const struct enrolled *enrolled = enrolled_read(true);
	const struct plan *plan = policy ? plan_make(policy, enrolled) : NULL;
	struct wireguard wireguard = plan ? plan->wireguard :
					    wireguard_read(enrolled->interface ?: "");

	status_show("host_key", wireguard.problem ? NULL : key_text(&wireguard.key), NULL);
	if (plan) {
		show_either("watcher", watch_is_running(), "running", "stopped",
			    "disabled accounts go unnoticed until 'netauth load'");
		show_either("accounts", plan_is_in_force(plan), "current", "stale",
			    "run 'netauth load'");
		show_either("directory", !directory_outage(), "up", "down",
			    "its last answers stand");
	}
	show_members(enrolled, &wireguard, plan);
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
	if (!geteuid())
		show_to_root(policy);
	if (option(OPT_JSON))
		json_close('}');
	output_finish();
	if (!policy)
		exit(STATUS_NOT_READY);
}
