// SPDX-License-Identifier: GPL-2.0-or-later
#include "annex.h"
#include "config.h"

struct facts {
	struct fact *at;
	size_t count;
};

static void add_account_facts(struct facts *facts, const struct account_state *account)
{
	const char *groups = "";

	if (account->problem)
		return;
	for_each(group, account->groups)
		groups = xformat("%s%s%u", groups, *groups ? "," : "", *group);
	list_add(*facts, (struct fact){ METADATA_ACCOUNT, account->user->uid, account->entry });
	list_add(*facts, (struct fact){ METADATA_GROUPS, account->user->uid, groups });
}

/* A network is nothing to connect to. */
static void add_host_fact(struct facts *facts, const struct host *host)
{
	struct prefixes single = { 0 };

	for_each(address, host->addresses)
		if (address->len == 128)
			list_add(single, *address);
	if (single.count)
		list_add(*facts, (struct fact){ METADATA_HOST, 0, xformat("%s %s", host->name,
									  prefixes_text(single)) });
}

struct bytes annex_make(const struct plan *plan)
{
	const struct policy *policy = plan->policy;
	const char *path = policy->is_lenient ? policy->path : absolute(policy->path);
	struct facts facts = { 0 };
	size_t size = sizeof(METADATA_MAGIC);
	char *data, *at;

	for_each(fact, policy->facts)
		list_add(facts, *fact);
	list_add(facts, (struct fact){ METADATA_CONFIG, 0, absolute(config_dir()) });
	list_add(facts, (struct fact){ METADATA_PATH, 0, path });
	list_add(facts, (struct fact){ METADATA_TEXT, 0, policy->text });
	for_each(account, plan->accounts)
		if (account == plan->accounts.at || account[-1].user->uid != account->user->uid)
			add_account_facts(&facts, account);
	for_each(account, plan->shared)
		add_account_facts(&facts, account);
	for_each(host, plan->enrolled->hosts)
		add_host_fact(&facts, host);
	for_each(fact, facts)
		size += sizeof(struct netauth_record) + METADATA_PADDED(strlen(fact->text) + 1);

	data = memcpy(xalloc(size), METADATA_MAGIC, sizeof(METADATA_MAGIC));
	at = data + sizeof(METADATA_MAGIC);
	for_each(fact, facts) {
		struct netauth_record *record = (void *)at;

		*record = (struct netauth_record){
			fact->kind, fact->number, strlen(fact->text) + 1
		};
		memcpy(record->text, fact->text, record->size);
		at = record->text + METADATA_PADDED(record->size);
	}
	return bytes_of(data, size);
}
