// SPDX-License-Identifier: GPL-2.0-only
/* Checks a policy from user space, and keeps its tables. */

#include <linux/bsearch.h>
#include <linux/file.h>
#include <linux/siphash.h>
#include <linux/sort.h>
#include <linux/xarray.h>

#include "policy.h"

#define SERVICE_FLAGS	(NETAUTH_SERVICE_LOOPBACK | NETAUTH_SERVICE_NO_WEAK_KEYS | \
			 NETAUTH_SERVICE_SHARED | NETAUTH_SERVICE_CONFINED)

struct loading {
	struct netauth_ruleset *policy;
	struct xarray *creds;
	u64 *programs;			/* in the order that the rules know */
	const char *fault;		/* of the entry that is being read */
};

struct table {
	const char *name;
	size_t source;			/* offset of its struct netauth_table */
	size_t target;			/* offset of its array */
	u32 limit;
	size_t source_size, size;
	int (*read)(struct loading *load, void *entry, const void *source, u32 number);
	cmp_func_t compare;		/* zero for entries that clash */
};

static siphash_key_t program_key __ro_after_init;

void __init netauth_policy_init(void)
{
	get_random_bytes(&program_key, sizeof(program_key));
}

/* What a label holds, so that it means the same to the next policy. Never zero. */
u64 netauth_program_id(const char *path)
{
	return siphash(path, strlen(path), &program_key) | 1;
}

static int reject_policy(struct loading *load, int err, const char *text)
{
	load->fault = text;
	return err;
}

static int read_program(struct loading *load, void *entry, const void *source, u32 number)
{
	char *path __free(kfree) = NULL;
	const struct netauth_program *program = source;
	struct netauth_executable *executable = entry;
	struct file *file;

	path = strndup_user(u64_to_user_ptr(program->path), PATH_MAX);
	if (IS_ERR(path))
		return reject_policy(load, PTR_ERR(path), "its path cannot be read");
	executable->program = netauth_program_id(path);
	load->programs[number] = executable->program;

	/* A program that was removed must not stop the load that revokes a user. */
	file = filp_open(path, O_PATH, 0);
	if (file == ERR_PTR(-ENOENT) || file == ERR_PTR(-ENOTDIR))
		return 0;
	if (IS_ERR(file))
		return reject_policy(load, PTR_ERR(file), "its path does not resolve");
	executable->file = file;
	executable->inode = file_inode(file);
	return 0;
}

static int compare_executables(const void *left, const void *right)
{
	const struct netauth_executable *a = left, *b = right;

	if (!a->inode && !b->inode)
		return (a->program > b->program) - (a->program < b->program);
	return (a->inode > b->inode) - (a->inode < b->inode);
}

static int read_rule(struct loading *load, void *entry, const void *source, u32 number)
{
	const struct netauth_rule *rule = memcpy(entry, source, sizeof(*rule));
	u32 who = rule->match & ~NETAUTH_MATCH_ANY_ADDRESS;
	struct netauth_range range;

	if (rule->verdict != NETAUTH_ALLOW && rule->verdict != NETAUTH_DENY)
		return reject_policy(load, -EINVAL, "it neither allows nor denies");
	if (!rule->rights || rule->rights >= BIT(NETAUTH_RIGHT_COUNT))
		return reject_policy(load, -EINVAL, "it has no right, or an unknown one");
	if (!who || (who != NETAUTH_MATCH_ANYONE && who & ~NETAUTH_SUBJECT_MATCHES))
		return reject_policy(load, -EINVAL, "it has no subject, or a malformed one");
	if ((rule->uid && !(who & NETAUTH_MATCH_USER)) ||
	    (rule->gid && !(who & NETAUTH_MATCH_GROUP)) ||
	    (rule->program && !(who & NETAUTH_MATCH_PROGRAM)) ||
	    memchr_inv(rule->reserved, 0, sizeof(rule->reserved)))
		return reject_policy(load, -EINVAL, "a field that it does not use is set");
	if (rule->uid == (uid_t)-1 || rule->gid == (gid_t)-1)
		return reject_policy(load, -EINVAL, "-1 is not an id");
	if (who & NETAUTH_MATCH_PROGRAM && rule->program >= load->policy->head.programs.count)
		return reject_policy(load, -EINVAL, "there is no such program");
	if (rule->first_port > rule->last_port)
		return reject_policy(load, -EINVAL, "its ports run backwards");
	if (!netauth_range_init(&range, rule->address, rule->prefix_len) ||
	    !rule->prefix_len != !!(rule->match & NETAUTH_MATCH_ANY_ADDRESS))
		return reject_policy(load, -EINVAL, "its address is malformed");
	netauth_filter_add_rule(load->policy->filters, rule);
	return 0;
}

static int read_service(struct loading *load, void *entry, const void *source, u32 number)
{
	const struct netauth_service *service = memcpy(entry, source, sizeof(*service));

	if (!service->port || service->flags & ~SERVICE_FLAGS)
		return reject_policy(load, -EINVAL, "its port is 0, or a flag is unknown");
	netauth_filter_add_service(load->policy->filters, service->port);
	return 0;
}

static int compare_services(const void *left, const void *right)
{
	const struct netauth_service *a = left, *b = right;

	return a->port - b->port;
}

static int read_user(struct loading *load, void *entry, const void *source, u32 number)
{
	const struct netauth_user *user = source;
	struct netauth_account *account = entry;

	if (!user->uid || user->flags & ~NETAUTH_USER_WEAK || user->expires > TIME64_MAX)
		return reject_policy(load, -EINVAL, "it is root, or is malformed");
	if (!memchr_inv(user->key, 0, sizeof(user->key)) == !user->port)
		return reject_policy(load, -EINVAL, "it has no key, or both a key and a port");
	memcpy(account->key, user->key, sizeof(account->key));
	account->port = user->port;
	account->flags = user->flags;
	account->expires = user->expires ?: TIME64_MAX;
	if (load->policy->head.flags & NETAUTH_POLICY_TRIAL)
		return 0;
	account->cred = get_cred(xa_load(load->creds, user->uid));
	return account->cred ? 0 : reject_policy(load, -ESRCH, "its credentials were not added");
}

static int compare_accounts(const void *left, const void *right)
{
	const struct netauth_account *a = left, *b = right;

	return memcmp(a->key, b->key, sizeof(a->key)) ?: a->port - b->port;
}

static int read_host(struct loading *load, void *entry, const void *source, u32 number)
{
	const struct netauth_host *host = source;
	struct netauth_peer *peer = entry;

	if (!host->prefix_len || memchr_inv(host->reserved, 0, sizeof(host->reserved)) ||
	    !netauth_range_init(&peer->range, host->address, host->prefix_len))
		return reject_policy(load, -EINVAL, "its address is malformed");
	memcpy(peer->key, host->key, sizeof(peer->key));
	return 0;
}

/* Overlapping ranges are equal: a search wants that, and no order of them is ascending. */
static int compare_peers(const void *left, const void *right)
{
	const struct netauth_peer *a = left, *b = right;

	return (a->range.first > b->range.last) - (a->range.last < b->range.first);
}

#define SOURCE(name)	offsetof(struct netauth_policy, name)
#define TARGET(name)	offsetof(struct netauth_ruleset, name)

static const struct table tables[] = {
	{ "program", SOURCE(programs), TARGET(executables), NETAUTH_MAX_PROGRAMS,
	  sizeof(struct netauth_program), sizeof(struct netauth_executable),
	  read_program, compare_executables },
	{ "rule", SOURCE(rules), TARGET(rules), NETAUTH_MAX_RULES,
	  sizeof(struct netauth_rule), sizeof(struct netauth_rule), read_rule },
	{ "service", SOURCE(services), TARGET(services), NETAUTH_MAX_SERVICES,
	  sizeof(struct netauth_service), sizeof(struct netauth_service),
	  read_service, compare_services },
	{ "user", SOURCE(users), TARGET(accounts), NETAUTH_MAX_USERS,
	  sizeof(struct netauth_user), sizeof(struct netauth_account),
	  read_user, compare_accounts },
	{ "host", SOURCE(hosts), TARGET(peers), NETAUTH_MAX_HOSTS,
	  sizeof(struct netauth_host), sizeof(struct netauth_peer), read_host, compare_peers },
	{ "annex byte", SOURCE(annex), TARGET(annex), NETAUTH_MAX_ANNEX, 1, 1 },
};

static __printf(3, 4) int refuse(struct netauth_policy *head, int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(head->reason, sizeof(head->reason), format, args);
	va_end(args);
	return err;
}

static int read_table(struct loading *load, struct netauth_policy *head, const struct table *table)
{
	void *source __free(kvfree) = NULL;
	const struct netauth_table *given = (void *)head + table->source;
	void **target = (void *)load->policy + table->target;

	if (given->count > table->limit)
		return refuse(head, -E2BIG, "%u %ss are more than the limit of %u", given->count,
			      table->name, table->limit);
	if (given->reserved)
		return refuse(head, -EINVAL, "a reserved field is set");
	source = vmemdup_array_user(u64_to_user_ptr(given->entries), given->count,
				    table->source_size);
	if (IS_ERR(source))
		return PTR_ERR(source);
	if (!table->read) {
		*target = no_free_ptr(source);
		return 0;
	}

	*target = kvcalloc(given->count, table->size, GFP_KERNEL);
	if (!*target)
		return -ENOMEM;
	for (u32 i = 0; i < given->count; i++) {
		int err = table->read(load, *target + i * table->size,
				      source + i * table->source_size, i);

		if (err)
			return refuse(head, err, "%s %u: %s", table->name, i, load->fault);
		cond_resched();
	}
	if (!table->compare)
		return 0;
	sort(*target, given->count, table->size, table->compare, NULL);
	for (u32 i = 1; i < given->count; i++)
		if (table->compare(*target + (i - 1) * table->size, *target + i * table->size) >= 0)
			return refuse(head, -EINVAL, "two %ss repeat or overlap", table->name);
	return 0;
}

static int check_head(struct netauth_policy *head)
{
	if (!head->version || head->version > NETAUTH_ABI_VERSION)
		return refuse(head, -EPROTONOSUPPORT, "its version is %u, and the module's is %u",
			      head->version, NETAUTH_ABI_VERSION);
	if (head->flags & ~(NETAUTH_POLICY_PERMISSIVE | NETAUTH_POLICY_TRIAL) || head->reserved)
		return refuse(head, -EINVAL, "a flag is unknown, or a reserved field is set");
	if (min3(head->handshake_ms, head->reauth_ms, head->grace_ms) < NETAUTH_MIN_MS ||
	    max3(head->handshake_ms, head->reauth_ms, head->grace_ms) > NETAUTH_MAX_MS)
		return refuse(head, -EINVAL, "times must be from %u to %u ms", NETAUTH_MIN_MS,
			      NETAUTH_MAX_MS);
	if (!memchr(head->tunnel, 0, sizeof(head->tunnel)))
		return refuse(head, -EINVAL, "the tunnel's name is too long");
	return 0;
}

/* @creds holds credentials by uid, and does not change meanwhile. Writes @head's reason. */
struct netauth_ruleset *netauth_policy_new(struct netauth_policy *head, struct xarray *creds)
{
	u64 *programs __free(kvfree) = kvcalloc(NETAUTH_MAX_PROGRAMS, sizeof(u64), GFP_KERNEL);
	struct netauth_ruleset *policy = kvzalloc(sizeof(*policy), GFP_KERNEL);
	struct loading load = { policy, creds, programs };
	int err = policy && programs ? check_head(head) : -ENOMEM;

	if (!err)
		policy->head = *head;
	for (int i = 0; !err && i < ARRAY_SIZE(tables); i++)
		err = read_table(&load, head, &tables[i]);
	if (!err)
		err = netauth_index_build(&policy->index, policy->rules, head->rules.count,
					  programs);
	if (!err)
		return policy;
	netauth_policy_free(policy);
	return ERR_PTR(err);
}

void netauth_policy_free(struct netauth_ruleset *policy)
{
	if (!policy)
		return;
	for (u32 i = 0; policy->executables && i < policy->head.programs.count; i++)
		if (policy->executables[i].file)
			fput(policy->executables[i].file);
	for (u32 i = 0; policy->accounts && i < policy->head.users.count; i++)
		put_cred(policy->accounts[i].cred);
	for (int i = 0; i < ARRAY_SIZE(tables); i++)
		kvfree(*(void **)((void *)policy + tables[i].target));
	netauth_index_free(&policy->index);
	kvfree(policy);
}

const struct netauth_service *netauth_policy_service(const struct netauth_ruleset *policy,
						     u16 port)
{
	const struct netauth_service key = { .port = port };

	return __inline_bsearch(&key, policy->services, policy->head.services.count, sizeof(key),
				compare_services);
}

static const struct netauth_account *find_account(const struct netauth_ruleset *policy,
						  const struct netauth_account *wanted)
{
	return bsearch(wanted, policy->accounts, policy->head.users.count, sizeof(*wanted),
		       compare_accounts);
}

const struct netauth_account *netauth_policy_account(const struct netauth_ruleset *policy,
						     const u8 *key)
{
	struct netauth_account wanted = {};

	memcpy(wanted.key, key, sizeof(wanted.key));
	return find_account(policy, &wanted);
}

/* The account that the service at @port runs as, for the holder of @key. NULL if it has none. */
const struct netauth_account *netauth_policy_worker(const struct netauth_ruleset *policy,
						    const u8 *key, u16 port)
{
	const struct netauth_account shared = { .port = port };

	if (netauth_policy_service(policy, port)->flags & NETAUTH_SERVICE_SHARED)
		return find_account(policy, &shared);
	return netauth_policy_account(policy, key);
}

const struct netauth_peer *netauth_policy_peer(const struct netauth_ruleset *policy,
					       const struct in6_addr *address)
{
	struct netauth_peer key;

	netauth_range_init(&key.range, address->s6_addr, 128);
	return bsearch(&key, policy->peers, policy->head.hosts.count, sizeof(key), compare_peers);
}

/* The label that executing @file earns, or zero. */
u64 netauth_policy_program(const struct netauth_ruleset *policy, const struct file *file)
{
	const struct netauth_executable key = { .inode = file_inode(file) }, *found;

	found = bsearch(&key, policy->executables, policy->head.programs.count, sizeof(key),
			compare_executables);
	return found ? found->program : 0;
}
