// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A directory service, as two NSS modules in one file: "mock", and "listing", which can only list
 * all groups. Their data is in FOLDER. They fail while it has "down", and wait while it has "hung".
 */
#include <errno.h>
#include <grp.h>
#include <nss.h>
#include <pwd.h>
#include <shadow.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FOLDER "/run/mock-directory/"

NSS_DECLARE_MODULE_FUNCTIONS(mock)
NSS_DECLARE_MODULE_FUNCTIONS(listing)

static FILE *listed;

static FILE *open_table(const char *path)
{
	while (!access(FOLDER "hung", F_OK))
		sleep(1);
	return access(FOLDER "down", F_OK) ? fopen(path, "re") : NULL;
}

/* As nslcd's does, it gives ENOENT for a missing name and for an outage alike. */
static enum nss_status finish(FILE *table, int result, int *error)
{
	*error = table && result == ERANGE ? ERANGE : ENOENT;
	if (!table || fclose(table))
		return NSS_STATUS_UNAVAIL;
	if (result == ERANGE)
		return NSS_STATUS_TRYAGAIN;
	return result ? NSS_STATUS_NOTFOUND : NSS_STATUS_SUCCESS;
}

#define BY_NAME(function, type, path, next, field)					\
enum nss_status function(const char *name, struct type *entry, char *buffer,		\
			 size_t size, int *error)					\
{											\
	FILE *table = open_table(path);							\
	struct type *found;								\
	int result = 0;									\
											\
	while (table && !(result = next(table, entry, buffer, size, &found)))		\
		if (!strcmp(entry->field, name))					\
			break;								\
	return finish(table, result, error);						\
}

BY_NAME(_nss_mock_getpwnam_r, passwd, FOLDER "passwd", fgetpwent_r, pw_name)
BY_NAME(_nss_mock_getspnam_r, spwd, FOLDER "shadow", fgetspent_r, sp_namp)
BY_NAME(_nss_mock_getgrnam_r, group, FOLDER "group", fgetgrent_r, gr_name)

enum nss_status _nss_mock_getpwuid_r(uid_t uid, struct passwd *entry, char *buffer, size_t size,
				     int *error)
{
	FILE *table = open_table(FOLDER "passwd");
	struct passwd *found;
	int result = 0;

	while (table && !(result = fgetpwent_r(table, entry, buffer, size, &found)))
		if (entry->pw_uid == uid)
			break;
	return finish(table, result, error);
}

enum nss_status _nss_mock_initgroups_dyn(const char *name, gid_t primary, long *count, long *room,
					 gid_t **groups, long limit, int *error)
{
	FILE *table = open_table(FOLDER "group");
	const struct group *group;

	(void)primary, (void)limit;
	while (table && (group = fgetgrent(table)))
		for (char **member = group->gr_mem; *member; member++)
			if (!strcmp(*member, name) && *count < *room)
				(*groups)[(*count)++] = group->gr_gid;
	return finish(table, 0, error);
}

enum nss_status _nss_listing_setgrent(int stay_open)
{
	(void)stay_open;
	listed = open_table(FOLDER "group");
	return listed ? NSS_STATUS_SUCCESS : NSS_STATUS_UNAVAIL;
}

enum nss_status _nss_listing_getgrent_r(struct group *entry, char *buffer, size_t size, int *error)
{
	struct group *found;

	*error = listed ? fgetgrent_r(listed, entry, buffer, size, &found) : ENOENT;
	if (*error == ERANGE)
		return NSS_STATUS_TRYAGAIN;
	return *error ? NSS_STATUS_NOTFOUND : NSS_STATUS_SUCCESS;
}

enum nss_status _nss_listing_endgrent(void)
{
	int error;

	finish(listed, 0, &error);
	listed = NULL;
	return NSS_STATUS_SUCCESS;
}
