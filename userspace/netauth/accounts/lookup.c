// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <shadow.h>
#include <stdio.h>
#include <stdlib.h>

#include "lookup.h"

#define FIRST_SIZE	4096
#define LARGEST_SIZE	(64 << 20)

struct attempt {
	const struct lookup *lookup;
	FILE *entry;
	char *buffer;
	size_t size;
};

const char *const lookup_functions[DB_COUNT] = {
	[DB_PASSWD] = "getpwnam_r",
	[DB_SHADOW] = "getspnam_r",
	[DB_GROUP] = "getgrnam_r",
	[DB_INITGROUPS] = "initgroups_dyn",
};

static enum password state_of(const char *password)
{
	if (!password || *password != '!')
		return PASSWORD_OPEN;
	return password[strspn(password, "!")] ? PASSWORD_LOCKED : PASSWORD_UNSET;
}

void describe_passwd(FILE *entry, const struct passwd *user)
{
	fprintf(entry, "%u,%u,%u:%s:%s", state_of(user->pw_passwd), user->pw_uid, user->pw_gid,
		user->pw_dir ?: "", user->pw_shell ?: "");
}

static enum nss_status ask_passwd(const struct attempt *try)
{
	nss_getpwnam_r *ask = try->lookup->function;
	struct passwd user;
	enum nss_status status = ask(try->lookup->name, &user, try->buffer, try->size, &errno);

	if (status == NSS_STATUS_SUCCESS)
		describe_passwd(try->entry, &user);
	return status;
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

void describe_shadow(FILE *entry, const struct spwd *shadow)
{
	fprintf(entry, "%u", state_of(shadow->sp_pwdp));
	if (closing_day(shadow) >= 0 && closing_day(shadow) < INT32_MAX)
		fprintf(entry, ",%ld", closing_day(shadow));
}

static enum nss_status ask_shadow(const struct attempt *try)
{
	nss_getspnam_r *ask = try->lookup->function;
	struct spwd shadow;
	enum nss_status status = ask(try->lookup->name, &shadow, try->buffer, try->size, &errno);

	if (status == NSS_STATUS_SUCCESS)
		describe_shadow(try->entry, &shadow);
	return status;
}

static enum nss_status ask_group(const struct attempt *try)
{
	nss_getgrnam_r *ask = try->lookup->function;
	struct group group;
	enum nss_status status = ask(try->lookup->name, &group, try->buffer, try->size, &errno);

	if (status == NSS_STATUS_SUCCESS)
		fprintf(try->entry, "%u", group.gr_gid);
	return status;
}

static void add_group(const struct attempt *try, gid_t gid)
{
	if (gid != (gid_t)-1)
		fprintf(try->entry, "%s%u", ftell(try->entry) ? "," : "", gid);
}

static enum nss_status search_groups(const struct attempt *try)
{
	const struct lookup *lookup = try->lookup;
	enum nss_status status = lookup->setgrent ? lookup->setgrent(0) : NSS_STATUS_SUCCESS;
	struct group group;
	int error;

	while (status == NSS_STATUS_SUCCESS) {
		status = lookup->getgrent(&group, try->buffer, try->size, &errno);
		for (size_t i = 0; status == NSS_STATUS_SUCCESS && group.gr_mem[i]; i++)
			if (!strcmp(group.gr_mem[i], lookup->name))
				add_group(try, group.gr_gid);
	}
	error = errno;
	if (lookup->endgrent)
		lookup->endgrent();
	errno = error;
	return status;
}

static enum nss_status ask_initgroups(const struct attempt *try)
{
	nss_initgroups_dyn *ask = try->lookup->function;
	long count = 1, room = FIRST_SIZE;
	enum nss_status status;
	gid_t *groups;

	if (!ask)
		return search_groups(try);
	groups = allocated(calloc(room, sizeof(*groups)));
	/* Modules expect the primary group there, and leave it out. */
	groups[0] = (gid_t)-1;
	status = ask(try->lookup->name, groups[0], &count, &room, &groups, -1, &errno);
	for (long i = 0; i < count; i++)
		add_group(try, groups[i]);
	free(groups);
	return status;
}

/* Returns whether to try again with a larger buffer. */
static bool lookup_attempt(struct lookup *lookup, size_t size)
{
	static enum nss_status (*const askers[DB_COUNT])(const struct attempt *try) = {
		[DB_PASSWD] = ask_passwd,
		[DB_SHADOW] = ask_shadow,
		[DB_GROUP] = ask_group,
		[DB_INITGROUPS] = ask_initgroups,
	};
	struct attempt try = { lookup, NULL, allocated(malloc(size)), size };
	enum nss_status status;
	size_t len;
	int error;

	try.entry = allocated(open_memstream(&lookup->entry, &len));
	errno = 0;
	status = askers[lookup->database](&try);
	error = errno;
	explicit_bzero(try.buffer, size);
	free(try.buffer);
	/* With ESRCH, systemd's module says that this host has no database for it to ask. */
	if (!(ferror(try.entry) | fclose(try.entry)) &&
	    (status >= NSS_STATUS_NOTFOUND || (status == NSS_STATUS_UNAVAIL && error == ESRCH)))
		return false;
	free(lookup->entry);
	lookup->entry = NULL;
	return status == NSS_STATUS_TRYAGAIN && error == ERANGE;
}

void *lookup_run(void *arg)
{
	for (size_t size = FIRST_SIZE; size <= LARGEST_SIZE && lookup_attempt(arg, size); size *= 2)
		;
	return NULL;
}
