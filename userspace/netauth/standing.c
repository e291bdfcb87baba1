// SPDX-License-Identifier: GPL-2.0-or-later
#include <grp.h>
#include <pwd.h>
#include <shadow.h>
#include <time.h>

#include "standing.h"

#define DAY 86400

struct groups groups_of(const char *name, gid_t primary)
{
	int count = 32;
	gid_t *all;

	do
		all = xalloc(count * sizeof(*all));
	while (getgrouplist(name, primary, all, &count) < 0);
	return (struct groups){ all, count };
}

/* A lone "!" is what useradd writes when it is given no password. */
static bool is_locked(const char *password)
{
	return password && *password == '!' && password[strspn(password, "!")];
}

/* The first day on which the account is closed, or -1. */
static long closing_day(const struct spwd *shadow)
{
	long day = shadow->sp_expire, unused;

	if (shadow->sp_lstchg <= 0 || shadow->sp_max < 0 || shadow->sp_inact < 0)
		return day;
	unused = shadow->sp_lstchg + shadow->sp_max + shadow->sp_inact + 1;
	return day < 0 || unused < day ? unused : day;
}

static const char *examine(struct standing *standing)
{
	const struct user *user = standing->user;
	const struct passwd *account = user->revoked ? NULL : getpwnam(user->name);
	const struct spwd *shadow;
	struct groups all;
	gid_t primary;

	if (user->revoked)
		return "revoked";
	if (!account || account->pw_uid != user->uid)
		return "deleted";
	if (!account->pw_uid || !account->pw_gid)
		return "privileged";
	if (is_locked(account->pw_passwd))
		return "locked";
	primary = account->pw_gid;

	shadow = getspnam(user->name);
	if (shadow && is_locked(shadow->sp_pwdp))
		return "locked";
	if (shadow && closing_day(shadow) >= 0) {
		standing->expires = (uint64_t)closing_day(shadow) * DAY;
		if (standing->expires <= (uint64_t)time(NULL))
			return "expired";
	}

	/* A worker never has root's group. */
	all = groups_of(user->name, primary);
	for_each(group, all)
		if (*group)
			list_add(standing->groups, *group);
	return NULL;
}

struct standing standing_of(const struct user *user)
{
	struct standing standing = { .user = user };

	standing.problem = examine(&standing);
	return standing;
}
