// SPDX-License-Identifier: GPL-2.0-or-later
#include <net/if.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/report.h"
#include "credentials.h"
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
	struct bytes annex;
};

#define table_of(list) ((struct netauth_table){ (uintptr_t)(list).at, (list).count, 0 })

/* Of a user's keys, those in good standing come first. */
static int by_uid(const void *a, const void *b)
{
	const struct standing *left = a, *right = b;

	if (left->user->uid != right->user->uid)
		return left->user->uid < right->user->uid ? -1 : 1;
	return !!left->problem - !!right->problem ?: (int)(right->user - left->user);
}

struct plan *plan_make(const struct policy *policy, const struct enrolled *enrolled)
{
	struct plan *plan = xalloc(sizeof(*plan));

	plan->policy = policy;
	plan->enrolled = enrolled;
	plan->wireguard = wireguard_read(policy->settings.tunnel);
	for_each(host, enrolled->hosts)
		if (wireguard_vouches(&plan->wireguard, host))
			list_add(plan->hosts, *host);
	for_each(user, enrolled->users)
		list_add(plan->standings, standing_of(user));
	if (plan->standings.count)
		qsort(plan->standings.at, plan->standings.count, sizeof(struct standing), by_uid);
	return plan;
}

static const char *absolute(const char *path)
{
	char *found = realpath(path, NULL);

	path = xformat("%s", found ?: path);
	free(found);
	return path;
}

static struct bytes make_annex(const struct policy *policy)
{
	LIST(struct fact) facts = { 0 };
	size_t size = sizeof(ANNEX_MAGIC);
	char *data, *at;

	for_each(fact, policy->facts)
		list_add(facts, *fact);
	list_add(facts, (struct fact){ ANNEX_CONFIG, 0, absolute(config_dir()) });
	list_add(facts, (struct fact){ ANNEX_PATH, 0,
				       policy->former ? policy->path : absolute(policy->path) });
	list_add(facts, (struct fact){ ANNEX_TEXT, 0, policy->text });
	for_each(fact, facts)
		size += sizeof(struct annex_record) + ANNEX_PADDED(strlen(fact->text) + 1);

	data = memcpy(xalloc(size), ANNEX_MAGIC, sizeof(ANNEX_MAGIC));
	at = data + sizeof(ANNEX_MAGIC);
	for_each(fact, facts) {
		struct annex_record *record = (void *)at;

		*record = (struct annex_record){ fact->kind, fact->number, strlen(fact->text) + 1 };
		memcpy(record->text, fact->text, record->size);
		at = record->text + ANNEX_PADDED(record->size);
	}
	return bytes_of(data, size);
}

static void add_users(struct tables *tables, const struct plan *plan)
{
	for_each(standing, plan->standings) {
		struct netauth_user user = {
			.expires = standing->expires,
			.uid = standing->user->uid,
		};

		memcpy(user.key, &standing->user->key, sizeof(user.key));
		if (!standing->problem)
			list_add(tables->users, user);
		else if (standing == plan->standings.at || standing[-1].user->uid != user.uid)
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

static void absorb(crypto_generichash_state *state, struct bytes data)
{
	crypto_generichash_update(state, (const void *)&data.len, sizeof(data.len));
	crypto_generichash_update(state, data.data, data.len);
}

/* It covers all that a load would change. The annex holds the services and the programs' paths. */
static void set_digest(struct tables *tables, const struct plan *plan)
{
	unsigned int interface = if_nametoindex(tables->head.tunnel);
	crypto_generichash_state state;

	crypto_generichash_init(&state, NULL, 0, NETAUTH_DIGEST_SIZE);
	absorb(&state, bytes_of(&interface, sizeof(interface)));
	absorb(&state, bytes_of(tables->head.host_key, NETAUTH_KEY_SIZE));
	absorb(&state, list_bytes(tables->rules));
	absorb(&state, list_bytes(tables->users));
	absorb(&state, list_bytes(tables->hosts));
	absorb(&state, tables->annex);
	for_each(standing, plan->standings)
		absorb(&state, list_bytes(standing->groups));
	for_each(program, plan->policy->programs) {
		absorb(&state, bytes_of(&program->dev, sizeof(program->dev)));
		absorb(&state, bytes_of(&program->ino, sizeof(program->ino)));
	}
	crypto_generichash_final(&state, tables->head.digest, NETAUTH_DIGEST_SIZE);
}

static struct netauth_policy compile(const struct plan *plan)
{
	const struct policy *policy = plan->policy;
	struct tables tables = { .head = policy->settings, .annex = make_annex(policy) };

	memcpy(tables.head.host_key, &plan->wireguard.key, NETAUTH_KEY_SIZE);
	add_users(&tables, plan);
	add_hosts(&tables, plan);
	for_each(rule, policy->rules)
		list_add(tables.rules, *rule);
	for_each(program, policy->programs)
		list_add(tables.programs, (struct netauth_program){ (uintptr_t)program->path });
	for_each(service, policy->services)
		list_add(tables.services, (struct netauth_service){
			service->port, service->loopback ? NETAUTH_SERVICE_LOOPBACK : 0
		});
	set_digest(&tables, plan);

	tables.head.rules = table_of(tables.rules);
	tables.head.programs = table_of(tables.programs);
	tables.head.services = table_of(tables.services);
	tables.head.users = table_of(tables.users);
	tables.head.hosts = table_of(tables.hosts);
	tables.head.annex.entries = (uintptr_t)tables.annex.data;
	tables.head.annex.count = tables.annex.len;
	return tables.head;
}

bool plan_is_in_force(const struct plan *plan)
{
	struct netauth_policy compiled = compile(plan);
	struct netauth_status status = module_status();

	return !memcmp(compiled.digest, status.digest, NETAUTH_DIGEST_SIZE);
}

static void submit(int device, const struct plan *plan, uint32_t flags)
{
	struct netauth_policy compiled = compile(plan);

	compiled.flags |= flags;
	if (ioctl(device, NETAUTH_IOC_LOAD, &compiled))
		die_errno("the kernel refuses the new policy, and keeps the old one%s%.*s",
			  *compiled.reason ? ": " : "", NETAUTH_REASON_SIZE, compiled.reason);
}

void plan_load(struct plan *plan)
{
	int device = need(device_open());

	credentials_add(device, plan->standings.at, plan->standings.count);
	submit(device, plan, 0);
	close(device);
}

int plan_try(const struct plan *plan)
{
	int device = need(device_open());

	submit(device, plan, NETAUTH_POLICY_TRIAL);
	return device;
}

bool plan_refresh(void)
{
	struct plan *plan;

	if (!module_has_policy())
		return false;
	if (strcmp(absolute(config_dir()), annex_text(module_annex(), ANNEX_CONFIG) ?: "") != 0) {
		note("the policy in force does not use %s, and is unchanged", config_dir());
		return false;
	}
	plan = plan_make(policy_from_annex(module_annex()), enrolled_read(true));
	if (plan_is_in_force(plan))
		return false;
	plan_load(plan);
	return true;
}
