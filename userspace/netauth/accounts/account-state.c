// SPDX-License-Identifier: GPL-2.0-or-later
#include "account-state.h"
#include "common/clock.h"
#include "common/report.h"
#include "netauth/process.h"

static struct groups join_groups(gid_t primary, struct nss_entry others)
{
	struct groups groups = { 0 };

	list_add(groups, primary);
	for_each(other, others.numbers) {
		bool is_new = true;

		for_each(group, groups)
			is_new &= *group != *other;
		if (is_new)
			list_add(groups, *other);
	}
	return groups;
}

struct groups groups_of(const char *name, gid_t primary)
{
	return join_groups(primary, directory_find(DB_INITGROUPS, name).entry);
}

static bool is_locked(struct account_state *account, struct finding found)
{
	enum password password = found.entry.numbers.at[0];

	account->ignores_lock = password == PASSWORD_UNSET &&
				 (source_is_local(found.source) ||
				  !strcmp(found.source->name, "compat"));
	return password == PASSWORD_LOCKED;
}

static const char *examine_shadow(struct account_state *account)
{
	struct finding shadow = directory_find(DB_SHADOW, account->user->name);

	if (!shadow.entry.numbers.count)
		return shadow.doubt == DOUBT_OUTAGE ? "unverified" : NULL;
	if (is_locked(account, shadow))
		return "locked";
	if (shadow.entry.numbers.count == 1)
		return NULL;
	account->expires = (uint64_t)shadow.entry.numbers.at[1] * DAY;
	return !account->expires || has_expired(account->expires) ? "expired" : NULL;
}

/* A worker never has root's group. */
static void find_groups(struct account_state *account, gid_t primary)
{
	struct finding others = directory_find(DB_INITGROUPS, account->user->name);
	struct groups all = join_groups(primary, others.entry);

	account->groups_doubt = others.doubt;
	for_each(group, all)
		if (*group)
			list_add(account->groups, *group);
}

static const char *account_state_examine(struct account_state *account)
{
	const struct user *user = account->user;
	struct finding found = directory_find(DB_PASSWD, user->name);
	const uint32_t *numbers = found.entry.numbers.at;

	if (!numbers && found.doubt == DOUBT_OUTAGE)
		return "unverified";
	if (!numbers || numbers[1] != user->uid)
		return user->uid == NO_UID ? "no-account" : "deleted";
	if (!user->uid || !numbers[2])
		return "privileged";
	account->entry = xformat("%s:%s", user->name, found.entry.rest);
	find_groups(account, numbers[2]);
	return is_locked(account, found) ? "locked" : examine_shadow(account);
}

struct account_state account_state_of(struct user *user)
{
	struct account_state account = { .user = user };

	if (user->uid == NO_UID)
		directory_id(DB_PASSWD, user->name, &user->uid);
	account.problem = user->revoked ? "revoked" :
			  has_expired(user->expires) ? "expired" : account_state_examine(&account);
	if (user->expires && (!account.expires || user->expires < account.expires))
		account.expires = user->expires;
	return account;
}

/* No password matches "*" either, but locking changes it to "!*". */
bool account_make_lockable(const struct account_state *account)
{
	const char *name = account->ignores_lock ? account->user->name : NULL;

	if (!name)
		return true;
	if (!RUN("usermod", "--password", "*", "--", name)) {
		note("'usermod --lock' cannot stop %s until the password field is '*', not '!'",
		     name);
		return false;
	}
	note("%s has no password; its field is now '*', so that 'usermod --lock' works", name);
	return true;
}
