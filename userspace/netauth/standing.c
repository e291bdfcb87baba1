// SPDX-License-Identifier: GPL-2.0-or-later
#include <time.h>

#include "common/clock.h"
#include "common/report.h"
#include "process.h"
#include "standing.h"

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

static bool is_locked(struct standing *standing, struct finding found)
{
	enum password password = found.entry.numbers.at[0];

	standing->ignores_lock = password == PASSWORD_UNSET &&
				 (source_is_local(found.source) ||
				  !strcmp(found.source->name, "compat"));
	return password == PASSWORD_LOCKED;
}

static const char *examine_shadow(struct standing *standing)
{
	struct finding shadow = directory_find(DB_SHADOW, standing->user->name);

	if (!shadow.entry.numbers.count)
		return shadow.doubt == DOUBT_OUTAGE ? "unverified" : NULL;
	if (is_locked(standing, shadow))
		return "locked";
	if (shadow.entry.numbers.count == 1)
		return NULL;
	standing->expires = (uint64_t)shadow.entry.numbers.at[1] * DAY;
	return standing->expires <= (uint64_t)time(NULL) ? "expired" : NULL;
}

/* A worker never has root's group. */
static void find_groups(struct standing *standing, gid_t primary)
{
	struct finding others = directory_find(DB_INITGROUPS, standing->user->name);
	struct groups all = join_groups(primary, others.entry);

	standing->groups_doubt = others.doubt;
	for_each(group, all)
		if (*group)
			list_add(standing->groups, *group);
}

static const char *examine(struct standing *standing)
{
	const struct user *user = standing->user;
	struct finding account = directory_find(DB_PASSWD, user->name);
	const uint32_t *numbers = account.entry.numbers.at;

	if (!numbers && account.doubt == DOUBT_OUTAGE)
		return "unverified";
	if (!numbers || numbers[1] != user->uid)
		return "deleted";
	if (!user->uid || !numbers[2])
		return "privileged";
	if (!source_is_local(account.source))
		standing->remote_entry = xformat("%s:%s", user->name, account.entry.rest);
	find_groups(standing, numbers[2]);
	return is_locked(standing, account) ? "locked" : examine_shadow(standing);
}

struct standing standing_of(const struct user *user)
{
	struct standing standing = { .user = user };

	standing.problem = user->revoked ? "revoked" : examine(&standing);
	return standing;
}

/* No password matches "*" either, but locking changes it to "!*". */
bool standing_make_lockable(const struct standing *standing)
{
	const char *name = standing->user->name;

	if (!standing->ignores_lock)
		return true;
	if (!RUN("usermod", "--password", "*", "--", name)) {
		note("'usermod --lock' cannot stop %s until the password field is '*', not '!'",
		     name);
		return false;
	}
	note("%s has no password; its field is now '*', so that 'usermod --lock' works", name);
	return true;
}
