// SPDX-License-Identifier: GPL-2.0-or-later
#include <grp.h>
#include <pwd.h>

#include "account.h"
#include "memory.h"
#include "options.h"
#include "report.h"

static uint32_t parse_id(const char *what, const char *text)
{
	uint32_t id;

	if (!parse_number(text, &id))
		die(STATUS_USAGE, "there is no %s '%s'; give an existing name or a number", what,
		    text);
	return id;
}

uid_t user_parse(const char *text)
{
	const struct passwd *user = getpwnam(text);

	return user ? user->pw_uid : parse_id("user", text);
}

gid_t group_parse(const char *text)
{
	const struct group *group = getgrnam(text);

	return group ? group->gr_gid : parse_id("group", text);
}

/* It outlasts memory_release(). */
static const char *lasting_name(const char *name, unsigned int id)
{
	return allocated(strdup(name ?: xformat("%u", id)));
}

/* These two remember their last answer: a long list has few owners. */
const char *user_name(uid_t uid)
{
	static const char *name;
	static uid_t known;

	if (!name || known != uid) {
		const struct passwd *user = getpwuid(uid);

		name = lasting_name(user ? user->pw_name : NULL, uid);
		known = uid;
	}
	return name;
}

const char *group_name(gid_t gid)
{
	static const char *name;
	static gid_t known;

	if (!name || known != gid) {
		const struct group *group = getgrgid(gid);

		name = lasting_name(group ? group->gr_name : NULL, gid);
		known = gid;
	}
	return name;
}
