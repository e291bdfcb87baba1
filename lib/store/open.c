// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which store is where. */
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>

#include "private.h"

#define PASSWD_MAX	65536

/* The store at @base/@rest, whose path has no slash at its end. */
static int store_new(const char *base, const char *rest, struct ncr_store **out)
{
	struct ncr_store *store = calloc(1, sizeof(*store));
	bool slash = *base && base[strlen(base) - 1] != '/';
	char *path = store ? text_new("%s%s%s", base, slash ? "/" : "", rest) : NULL;

	if (!path) {
		free(store);
		return fail_memory();
	}
	for (size_t len = strlen(path); len > 1 && path[len - 1] == '/';)
		path[--len] = '\0';
	store->path = path;
	*out = store;
	return 0;
}

int ncr_store_open(const char *path, struct ncr_store **store)
{
	char cwd[PATH_MAX];

	*store = NULL;
	if (!path || !*path)
		return fail(EINVAL, "the key store's path is empty");
	if (*path == '/')
		return store_new("", path, store);
	/* The program may change its directory later. */
	if (!getcwd(cwd, sizeof(cwd)))
		return fail_errno("cannot find the current directory");
	return store_new(cwd, path, store);
}

static int open_home(const struct passwd *user, struct ncr_store **store)
{
	struct stat st;
	int ret;

	if (user->pw_dir[0] != '/' ||
	    (stat(user->pw_dir, &st) ? errno == ENOENT || errno == ENOTDIR : !S_ISDIR(st.st_mode)))
		return fail(ENOENT, "%s has no home directory to keep keys in", user->pw_name);
	ret = store_new(user->pw_dir, NCR_USER_STORE, store);
	if (ret)
		return ret;
	(*store)->personal = true;
	(*store)->uid = user->pw_uid;
	(*store)->gid = user->pw_gid;
	return 0;
}

int ncr_store_open_user(uid_t uid, struct ncr_store **store)
{
	char *buffer = malloc(PASSWD_MAX);
	struct passwd entry, *user;
	int ret;

	*store = NULL;
	if (!buffer)
		return fail_memory();
	errno = getpwuid_r(uid, &entry, buffer, PASSWD_MAX, &user);
	if (user)
		ret = open_home(user, store);
	else if (errno && errno != ENOENT && errno != ESRCH)
		ret = fail_errno("cannot look up user %u", uid);
	else
		ret = fail(ENOENT, "there is no user %u", uid);
	free(buffer);
	return ret;
}

/* Leaves @store NULL if this user cannot have one. */
static int open_own(uid_t uid, struct ncr_store **store)
{
	int ret = ncr_store_open_user(uid, store);

	if (ret)
		return ret == -ENOMEM ? ret : 0;
	if (faccessat(AT_FDCWD, (*store)->path, F_OK, AT_EACCESS) &&
	    (errno == EACCES || errno == ENOTDIR)) {
		ncr_store_close(*store);
		*store = NULL;
	}
	return 0;
}

int ncr_store_open_default(const char *override, struct ncr_store *stores[NCR_MAX_STORES])
{
	uid_t uid = geteuid();
	int count, ret;

	stores[0] = NULL;
	stores[1] = NULL;
	if (override && *override)
		return ncr_store_open(override, &stores[0]) ?: 1;
	ret = uid ? open_own(uid, &stores[0]) : 0;
	count = !!stores[0];
	if (!ret)
		ret = ncr_store_open(NCR_SYSTEM_STORE, &stores[count]);
	if (!ret)
		return count + 1;
	ncr_store_close(stores[0]);
	stores[0] = NULL;
	return ret;
}

void ncr_store_close(struct ncr_store *store)
{
	if (store)
		free(store->path);
	free(store);
}

const char *ncr_store_path(const struct ncr_store *store)
{
	return store->path;
}
