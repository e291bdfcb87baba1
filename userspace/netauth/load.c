// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands check, load and unload. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/output.h"
#include "common/report.h"
#include "hooks.h"
#include "members/known.h"
#include "module.h"
#include "options.h"
#include "plan.h"
#include "process.h"
#include "watch.h"

static const char *const tree_names[] = {
	[METADATA_READ] = "read", [METADATA_EXECUTE] = "execute", [METADATA_WRITE] = "write",
};

static const struct policy *named_policy(void)
{
	return policy_from_file(operand(0) ?: config_file(POLICY_FILE), former_metadata());
}

static void print_service(const struct policy *policy, const struct service *service)
{
	json_open(NULL, '{');
	json_string("name", service->name);
	json_number("port", service->port);
	json_bool("loopback", service->flags & NETAUTH_SERVICE_LOOPBACK);
	json_bool("weak_keys", !(service->flags & NETAUTH_SERVICE_NO_WEAK_KEYS));
	json_string("account", service->account.name);
	for (enum metadata_kind kind = METADATA_READ; kind <= METADATA_WRITE; kind++) {
		json_open(tree_names[kind], '[');
		for_each(fact, policy->facts)
			if (fact->kind == kind && fact->number == service->port)
				json_string(NULL, fact->text);
		json_close(']');
	}
	json_close('}');
}

static void print_rule(const struct policy *policy, const struct netauth_rule *rule)
{
	struct prefix prefix = prefix_of_address(rule->address);

	prefix.len = rule->prefix_len;
	json_open(NULL, '{');
	json_number("line", rule->tag);
	json_string("verdict", rule->verdict == NETAUTH_ALLOW ? "allow" : "deny");
	if (rule->match & NETAUTH_MATCH_USER)
		json_number("uid", rule->uid);
	if (rule->match & NETAUTH_MATCH_GROUP)
		json_number("gid", rule->gid);
	if (rule->match & NETAUTH_MATCH_PROGRAM)
		json_string("program", policy->programs.at[rule->program].path);
	json_open("rights", '[');
	for (int right = 0; right < NETAUTH_RIGHT_COUNT; right++)
		if (rule->rights >> right & 1)
			json_string(NULL, xformat("%s%s", right_name(right),
						  UDP_RIGHTS >> right & 1 ? " udp" : ""));
	json_close(']');
	json_string("address", prefix.len ? prefix_text(prefix) : NULL);
	json_number("first_port", rule->first_port);
	json_number("last_port", rule->last_port);
	json_close('}');
}

static void print_policy(const struct policy *policy)
{
	const struct netauth_policy *settings = &policy->settings;

	json_open(NULL, '{');
	json_bool("permissive", settings->flags & NETAUTH_POLICY_PERMISSIVE);
	json_string("tunnel", *settings->tunnel ? settings->tunnel : NULL);
	json_number("reauthenticate_ms", settings->reauth_ms);
	json_number("grace_ms", settings->grace_ms);
	json_number("handshake_ms", settings->handshake_ms);
	json_open("services", '[');
	for_each(service, policy->services)
		print_service(policy, service);
	json_close(']');
	json_open("rules", '[');
	for_each(rule, policy->rules)
		print_rule(policy, rule);
	json_close(']');
	json_close('}');
}

static void warn_of_policy(const struct policy *policy)
{
	if (policy->settings.flags & NETAUTH_POLICY_PERMISSIVE)
		note("the policy is permissive: what its rules deny is only logged");
	for_each(service, policy->services)
		if (!(service->flags & NETAUTH_SERVICE_LOOPBACK) && !*policy->settings.tunnel)
			note("%s:%u: nothing can reach %s; add a 'tunnel' line, or 'loopback'",
			     policy->path, service->line, service->name);
}

static const char *load_summary(const struct policy *policy)
{
	return xformat("%s: %zu rule%s, %zu service%s", as_text(bytes_of_string(policy->path)),
		       policy->rules.count, policy->rules.count == 1 ? "" : "s",
		       policy->services.count, policy->services.count == 1 ? "" : "s");
}

void cmd_check(void)
{
	const struct policy *policy = named_policy();

	warn_of_policy(policy);
	policy_review(policy, policy->hosts ?: known_read());
	if (option(OPT_JSON))
		print_policy(policy);
	else
		printf("%s, no errors\n", load_summary(policy));
}

static void warn_of_tunnel(const struct plan *plan)
{
	if (!*plan->policy->settings.tunnel)
		return;
	if (plan->wireguard.problem) {
		note("%s, so only loopback works for now; 'netauth tunnel' sets one up",
		     plan->wireguard.problem);
		return;
	}
	for_each(host, plan->enrolled->hosts)
		if (!host->in_roster && wireguard_wants(&plan->wireguard, host) &&
		    !wireguard_vouches(&plan->wireguard, host))
			note("%s is left out: %s has no peer with its key and addresses",
			     host->name, plan->policy->settings.tunnel);
}

static const struct policy *saved_policy(void)
{
	return policy_from_metadata(saved_metadata());
}

static const struct policy *salvaged_policy(void)
{
	return policy_salvage(absolute(config_file(POLICY_FILE)), former_metadata());
}

static void netauth_load(const struct policy *policy)
{
	struct plan *plan;

	config_make_dir();
	plan = plan_make(policy, known_read());
	hooks_activate();
	plan_load(plan);
	admin_announce();
	if (!option(OPT_NO_WATCH))
		watch_start();
	warn_of_policy(policy);
	warn_of_tunnel(plan);
	/* Early in a boot /etc may not be written, and a later load sees to it. */
	if (access("/etc", W_OK))
		return;
	for_each(account, plan->accounts)
		account_make_lockable(account);
	for_each(account, plan->shared)
		account_make_lockable(account);
}

/* In a child, so that another policy can be tried if it dies. Returns its exit status. */
static int try_load(const struct policy *(*read_policy)(void))
{
	const struct policy *policy;
	pid_t child = fork();
	int status;

	if (child < 0)
		die_errno("cannot load the policy");
	if (child) {
		status = child_wait(child, 0);
		return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SYSTEM;
	}
	policy = read_policy();
	netauth_load(policy);
	if (!policy->is_lenient)
		printf("%s, in force\n", load_summary(policy));
	else if (policy->errors)
		note("the good lines are in force, but nobody may log in or authenticate");
	output_finish();
	exit(STATUS_OK);
}

/* With no policy, every protected port would be open. */
static void fall_back(void)
{
	if (saved_metadata() && !try_load(saved_policy))
		note("no policy was in force, so the last one that loaded is in force again");
	else if (option(OPT_BOOT))
		try_load(salvaged_policy);
}

void cmd_load(void)
{
	int status;

	need_root("load a policy");
	if (operand(0))
		options_check("load FILE", OPT(BOOT), 0);
	admin_lock();
	status = try_load(named_policy);
	if (!status)
		return;
	if (!operand(0) && status != STATUS_NOT_READY && !module_has_policy() &&
	    !access(config_file(POLICY_FILE), F_OK))
		fall_back();
	if (!option(OPT_BOOT) || !module_has_policy())
		exit(status);
}

void cmd_unload(void)
{
	int ret;

	need_root("unload the policy");
	admin_lock();
	need(device_call(NETAUTH_IOC_UNLOAD, NULL, "unload the policy", NULL));
	admin_announce();
	ret = device_call(NETAUTH_IOC_DETACH, NULL, "detach the hooks", NULL);
	if (ret != -EBUSY)
		need(ret);
}
