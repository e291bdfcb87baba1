// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Any user can list any path, and a store that is listed may be a thief's copy. So stores are only
 * read here, with the rights of whoever listed them, and root names those that are to be resealed.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <ncr/named.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../lib/store/registry.h"
#include "common/escape.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/report.h"
#include "registry.h"
#include "sealed.h"
#include "watchdog.h"

/* An empty file for each master key that is younger than the list. */
#define MASTERS		NCR_REGISTRY "/masters"
/* Where services and containers keep their state. Their sandboxes keep them from the list. */
#define SERVICES	"/var/lib"
#define OBJECT_FILE	"+([0-9])-+([0-9a-f]).@(key|data)"
#define SEALED_ID_AT	8

struct check {
	const struct masters *masters;
	const char *path;
	struct stat link;
	bool is_missing;
	size_t objections;
};

static bool make_directory(const char *path, mode_t mode)
{
	return mkdir(path, mode) ? errno == EEXIST : !chmod(path, mode);
}

bool registry_prepare(void)
{
	return make_directory(NCR_STATE_DIR, 0755) && make_directory(NCR_REGISTRY, 0755) &&
	       make_directory(NCR_REGISTRY_STORES, 01733) && make_directory(MASTERS, 0700);
}

/* If this fails, retiring the key takes --force. */
void registry_add_master(const char *id)
{
	if (registry_prepare())
		file_try_replace(xformat(MASTERS "/%s", id), bytes_of("", 0), 0600);
}

static bool is_under_old_master(const struct masters *masters, struct bytes sealed)
{
	const char *id;

	if (sealed.len < SEALED_ID_AT + NCR_MASTER_ID_SIZE)
		return false;
	id = as_hex(bytes_of(sealed.data + SEALED_ID_AT, NCR_MASTER_ID_SIZE));
	for (size_t i = 1; i < masters->count; i++)
		if (!strcmp(id, master_id(masters->keys[i])))
			return true;
	return false;
}

static int stop_at_old(void *masters, struct ncr_object *object, const char *path, int error)
{
	bool is_old = object && is_under_old_master(masters, sealed_part(object));

	(void)path;
	watchdog_progress();
	ncr_object_free(object);
	return error == -EBADMSG || error == -ENOENT ? 0 : error ?: is_old;
}

static int search_token(void *masters, struct ncr_store *token)
{
	int result = sealed_search(token, stop_at_old, masters);

	ncr_store_close(token);
	return result;
}

static void check_store(struct check *check, const char *path)
{
	struct ncr_store *store;
	int result = ncr_store_open(path, &store) ?:
		     sealed_search(store, stop_at_old, (void *)check->masters) ?:
		     ncr_named_list(store, search_token, (void *)check->masters);

	if (result > 0)
		note("the key store %s has keys under an old master key; name it as an operand, "
		     "to reseal them", path);
	if (result < 0)
		note("%s", ncr_error());
	check->objections += !!result;
	ncr_store_close(store);
}

static void check_listed_store(void *state)
{
	struct check *check = state;
	struct stat st;

	setfsgid(check->link.st_gid);
	setfsuid(check->link.st_uid);
	/* The directory may be there as a mount point. Every write leaves this file. */
	check->is_missing = lstat(xformat("%s/.lock", check->path), &st) &&
			    (errno == ENOENT || errno == ENOTDIR);
	if (!check->is_missing) {
		check_store(check, check->path);
		return;
	}
	note("the key store %s is missing; mount it, unless it is gone for good", check->path);
	check->objections++;
}

static void run_watched(void (*work)(void *state), struct check *check, const char *path)
{
	const char *trouble = watchdog_run(work, check, sizeof(*check));

	if (trouble)
		note("%s %s", path, trouble);
	check->objections += !!trouble;
}

static void check_link(struct check *check, const char *link, bool forget)
{
	char *path = xalloc(PATH_MAX);

	if (lstat(link, &check->link) || readlink(link, path, PATH_MAX) < 0)
		return;
	check->path = path;
	check->is_missing = false;
	run_watched(check_listed_store, check, path);
	if (forget && check->is_missing)
		unlink(link);
}

static void check_listed_stores(struct check *check, bool forget)
{
	DIR *list = opendir(NCR_REGISTRY_STORES);
	const struct dirent *entry;

	if (!list) {
		note("cannot read " NCR_REGISTRY_STORES ": %s", strerror(errno));
		check->objections++;
		return;
	}
	while ((entry = readdir(list)))
		check_link(check, xformat(NCR_REGISTRY_STORES "/%s", entry->d_name), forget);
	closedir(list);
}

static void check_services_stores(void *state)
{
	const int how = FTS_COMFOLLOW | FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT;
	FTS *tree = allocated(fts_open((char *[]){ SERVICES, NULL }, how, NULL));
	const FTSENT *file;

	while ((file = fts_read(tree))) {
		FTSENT *store = file->fts_level > 2 ? file->fts_parent->fts_parent : NULL;

		if (file->fts_info == FTS_D)
			watchdog_progress();
		if (store && !fnmatch(OBJECT_FILE, file->fts_name, FNM_EXTMATCH) &&
		    !store->fts_number++)
			check_store(state,
				    xformat("%.*s", (int)store->fts_pathlen, file->fts_path));
	}
	fts_close(tree);
}

static void check_list_is_whole(struct check *check)
{
	for (size_t i = 1; i < check->masters->count; i++) {
		const char *id = master_id(check->masters->keys[i]);

		if (!access(xformat(MASTERS "/%s", id), F_OK))
			continue;
		note("the master key %s is older than this host's list of key stores; mount every "
		     "home, name every other store as an operand, and then use --force", id);
		check->objections++;
	}
}

bool registry_allows_retiring(const struct masters *masters, bool anyway)
{
	struct check check = { .masters = masters };

	check_listed_stores(&check, anyway);
	run_watched(check_services_stores, &check, SERVICES);
	check_list_is_whole(&check);
	return anyway || !check.objections;
}
