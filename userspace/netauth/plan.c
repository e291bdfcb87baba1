// SPDX-License-Identifier: GPL-2.0-or-later
#include <grp.h>
#include <net/if.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "accounts/credentials.h"
#include "annex.h"
#include "common/report.h"
#include "members/known.h"
#include "module.h"
#include "plan.h"

_Static_assert(POLICY_MAX_RULES + ENROLLED_MAX_USERS <= NETAUTH_MAX_RULES,
	       "each user may need a rule");

struct tables {
	struct netauth_policy head;
	LIST(struct netauth_rule) rules;
	LIST(struct netauth_program) programs;
	LIST(struct netauth_service) services;
	LIST(struct netauth_user) users;
	LIST(struct netauth_host) hosts;
	struct bytes metadata;
};

#define table_of(list) ((struct netauth_table){ (uintptr_t)(list).at, (list).count, 0 })

/* Of a user's keys, those in good standing come first, and of these the strong ones. */
static int by_uid(const void *a, const void *b)
{
	const struct account_state *left = a, *right = b;

	if (left->user->uid != right->user->uid)
		return left->user->uid < right->user->uid ? -1 : 1;
	return !!left->problem - !!right->problem ?: left->user->weak - right->user->weak ?:
	       (left->user < right->user) - (left->user > right->user);
}

static bool is_local_group(gid_t gid)
{
	FILE *file = fopen("/etc/group", "re");
	const struct group *group;

	if (!file)
		return false;
	while ((group = fgetgrent(file)) && group->gr_gid != gid)
		;
	fclose(file);
	return group;
}

/* Whether some source that has answered has it. */
static bool is_known_group(const struct policy *policy, gid_t gid)
{
	uint32_t found;

	for_each(fact, policy->facts)
		if (fact->kind == METADATA_GROUP && fact->number == gid)
			return directory_id(DB_GROUP, fact->text, &found);
	return is_local_group(gid);
}

/* How unsure a user's groups may be, without the risk that a rule should have denied the user. */
static enum doubt bearable_doubt(const struct policy *policy)
{
	enum doubt bearable = DOUBT_OUTAGE;

	for_each(rule, policy->rules) {
		if (rule->verdict != NETAUTH_DENY || !(rule->rights & RIGHT(LOGIN)) ||
		    !(rule->match & NETAUTH_MATCH_GROUP))
			continue;
		if (!is_known_group(policy, rule->gid))
			return DOUBT_NONE;
		bearable = DOUBT_UNUSED_SOURCE;
	}
	return bearable;
}

static void add_accounts(struct plan *plan)
{
	enum doubt bearable = bearable_doubt(plan->policy);

	for_each(user, plan->enrolled->users) {
		struct account_state account = account_state_of(user);

		if (!account.problem && account.groups_doubt > bearable)
			account.problem = "unverified";
		list_add(plan->accounts, account);
	}
	/* Such a line may have been all that kept its user from authenticating. */
	for_each(bad, plan->enrolled->bad_lines)
		if (bad->user.uid && bad->user.uid != NO_UID &&
		    plan->accounts.count < ENROLLED_MAX_USERS)
			list_add(plan->accounts, (struct account_state){
				.user = &bad->user, .problem = "unreadable"
			});
	for_each(service, plan->policy->services)
		list_add(plan->shared, service->account.name ? account_state_of(&service->account) :
				       (struct account_state){ .problem = "deleted" });
}

struct plan *plan_make(const struct policy *policy, const struct enrolled *enrolled)
{
	struct plan *plan = xalloc(sizeof(*plan));

	plan->policy = policy;
	plan->enrolled = enrolled;
	plan->wireguard = wireguard_read(policy->settings.tunnel);
	for_each(host, enrolled->hosts)
		if (!has_expired(host->expires) && wireguard_vouches(&plan->wireguard, host))
			list_add(plan->hosts, *host);
	add_accounts(plan);
	if (plan->accounts.count)
		qsort(plan->accounts.at, plan->accounts.count, sizeof(struct account_state),
		      by_uid);
	return plan;
}

const char *plan_obstacle(const struct plan *plan, const struct service *service,
			  const struct account_state *account)
{
	const char *shared = plan->shared.at[service - plan->policy->services.at].problem;

	if (account->problem)
		return xformat("the user is %s", account->problem);
	if (account->user->weak && service->flags & NETAUTH_SERVICE_NO_WEAK_KEYS)
		return "the service takes no weak keys, and the user has no other";
	if (shared && service->flags & NETAUTH_SERVICE_SHARED)
		return xformat("the shared account is %s", shared);
	return NULL;
}

const char *tunnel_interface(const struct enrolled *own)
{
	if (own->interface || !module_has_policy())
		return own->interface ?: "";
	return policy_from_metadata(module_metadata())->settings.tunnel;
}

const char *absolute(const char *path)
{
	char *found = realpath(path, NULL);

	path = xformat("%s", found ?: path);
	free(found);
	return path;
}

static void add_users(struct tables *tables, const struct plan *plan)
{
	for_each(account, plan->accounts) {
		struct netauth_user user = {
			.expires = account->expires,
			.uid = account->user->uid,
			.flags = account->user->weak ? NETAUTH_USER_WEAK : 0,
		};

		if (user.uid == NO_UID)
			continue;
		memcpy(user.key, &account->user->key, sizeof(user.key));
		if (!account->problem)
			list_add(tables->users, user);
		else if (account == plan->accounts.at || account[-1].user->uid != user.uid)
			list_add(tables->rules, (struct netauth_rule){
				.tag = TAG_DISABLED,
				.rights = RIGHT(AUTHENTICATE),
				.verdict = NETAUTH_DENY,
				.match = NETAUTH_MATCH_USER | NETAUTH_MATCH_ANY_ADDRESS,
				.uid = user.uid,
				.last_port = UINT16_MAX,
			});
	}
}

static void add_shared_accounts(struct tables *tables, const struct plan *plan)
{
	for_each(account, plan->shared)
		if (!account->problem)
			list_add(tables->users, (struct netauth_user){
				.expires = account->expires,
				.uid = account->user->uid,
				.port = plan->policy->services.at[account - plan->shared.at].port,
			});
}

/* A line that could not be read may have denied anyone. */
static void stop_everybody(struct tables *tables)
{
	list_add(tables->rules, (struct netauth_rule){
		.tag = TAG_ERRORS,
		.rights = RIGHT(LOGIN) | RIGHT(AUTHENTICATE),
		.verdict = NETAUTH_DENY,
		.match = NETAUTH_MATCH_ANYONE | NETAUTH_MATCH_ANY_ADDRESS,
		.last_port = UINT16_MAX,
	});
}

static void add_hosts(struct tables *tables, const struct plan *plan)
{
	for_each(host, plan->hosts) {
		for_each(prefix, host->addresses) {
			struct netauth_host entry = { .prefix_len = prefix->len };

			memcpy(entry.key, &host->key, sizeof(entry.key));
			memcpy(entry.address, prefix->address, sizeof(entry.address));
			list_add(tables->hosts, entry);
		}
	}
}

static void plan_absorb(crypto_generichash_state *state, struct bytes data)
{
	crypto_generichash_update(state, (const void *)&data.len, sizeof(data.len));
	crypto_generichash_update(state, data.data, data.len);
}

/* It covers all that a load would change. The metadata holds services, groups and programs. */
static void set_digest(struct tables *tables, const struct plan *plan)
{
	unsigned int interface = if_nametoindex(tables->head.tunnel);
	crypto_generichash_state state;

	crypto_generichash_init(&state, NULL, 0, NETAUTH_DIGEST_SIZE);
	plan_absorb(&state, bytes_of(&interface, sizeof(interface)));
	plan_absorb(&state, bytes_of(tables->head.host_key, NETAUTH_KEY_SIZE));
	plan_absorb(&state, list_bytes(tables->rules));
	plan_absorb(&state, list_bytes(tables->users));
	plan_absorb(&state, list_bytes(tables->hosts));
	plan_absorb(&state, tables->metadata);
	for_each(program, plan->policy->programs) {
		plan_absorb(&state, bytes_of(&program->dev, sizeof(program->dev)));
		plan_absorb(&state, bytes_of(&program->ino, sizeof(program->ino)));
	}
	crypto_generichash_final(&state, tables->head.digest, NETAUTH_DIGEST_SIZE);
}

static struct netauth_policy plan_compile(const struct plan *plan)
{
	const struct policy *policy = plan->policy;
	struct tables tables = { .head = policy->settings, .metadata = annex_make(plan) };

	memcpy(tables.head.host_key, &plan->wireguard.key, NETAUTH_KEY_SIZE);
	if (policy->errors)
		stop_everybody(&tables);
	else
		add_users(&tables, plan);
	add_shared_accounts(&tables, plan);
	add_hosts(&tables, plan);
	for_each(rule, policy->rules)
		list_add(tables.rules, *rule);
	for_each(program, policy->programs)
		list_add(tables.programs, (struct netauth_program){ (uintptr_t)program->path });
	for_each(service, policy->services)
		list_add(tables.services, (struct netauth_service){
			service->port, service->flags
		});
	set_digest(&tables, plan);

	tables.head.rules = table_of(tables.rules);
	tables.head.programs = table_of(tables.programs);
	tables.head.services = table_of(tables.services);
	tables.head.users = table_of(tables.users);
	tables.head.hosts = table_of(tables.hosts);
	tables.head.annex.entries = (uintptr_t)tables.metadata.data;
	tables.head.annex.count = tables.metadata.len;
	return tables.head;
}

bool plan_is_in_force(const struct plan *plan)
{
	struct netauth_policy compiled = plan_compile(plan);
	struct netauth_status status = module_status();

	return !memcmp(compiled.digest, status.digest, NETAUTH_DIGEST_SIZE);
}

static void plan_submit(int device, const struct plan *plan, uint32_t flags)
{
	struct netauth_policy compiled = plan_compile(plan);

	need(device_is_current("load the policy"));
	compiled.flags |= flags;
	if (ioctl(device, NETAUTH_IOC_LOAD, &compiled))
		die_errno("the kernel refuses the new policy, and keeps the old one%s%.*s",
			  *compiled.reason ? ": " : "", NETAUTH_REASON_SIZE, compiled.reason);
}

/* After the load, so that the resets can still reach a host that is no longer enrolled. */
static void follow_up(const struct plan *plan)
{
	const struct policy *policy = plan->policy;
	const char *ours = plan->enrolled->interface;

	directory_save();
	if (!policy->errors && !strcmp(absolute(policy->path), absolute(config_file(POLICY_FILE))))
		config_keep(SAVED_FILE, annex_make(plan), 0644);
	if (ours) {
		struct wireguard wireguard = strcmp(ours, policy->settings.tunnel) != 0 ?
					     wireguard_read(ours) : plan->wireguard;

		wireguard_prune(plan->enrolled, &wireguard);
	}
}

void plan_load(struct plan *plan)
{
	int device = need(device_open());

	credentials_add(device, plan->accounts.at, plan->accounts.count);
	credentials_add(device, plan->shared.at, plan->shared.count);
	plan_submit(device, plan, 0);
	close(device);
	follow_up(plan);
}

int plan_try(const struct plan *plan)
{
	int device = need(device_open());

	plan_submit(device, plan, NETAUTH_POLICY_TRIAL);
	return device;
}

bool plan_refresh(void)
{
	struct plan *plan;

	if (!module_has_policy())
		return false;
	if (strcmp(absolute(config_dir()),
		   metadata_text(module_metadata(), METADATA_CONFIG) ?: "") != 0) {
		note("the policy in force does not use %s, and is unchanged", config_dir());
		return false;
	}
	plan = plan_make(policy_from_metadata(module_metadata()), known_read());
	if (plan_is_in_force(plan)) {
		follow_up(plan);
		return false;
	}
	plan_load(plan);
	/* No 'netauth enroll' has run here for these. */
	for_each(account, plan->accounts)
		if (account->user->in_roster && !access("/etc", W_OK))
			account_make_lockable(account);
	return true;
}

void plan_follow_roster(void)
{
	const struct enrolled *known = known_read();
	struct wireguard wireguard = wireguard_read(known->interface ?: "");

	if (!wireguard.problem)
		wireguard_add_missing(known, &wireguard);
	plan_refresh();
	if (!wireguard.problem && !module_has_policy())
		wireguard_prune(known, &wireguard);
	admin_unlock();
}
