// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <pwd.h>
#include <sys/stat.h>

#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "options.h"
#include "sealed.h"
#include "stores.h"

/* Others may be changing a key while it is resealed. */
#define MAX_TRIES 16

struct walk {
	ncr_store_visit visit;
	struct ncr_store *store;
	struct tally tally;
	const char *stopped_in;
	struct seen {
		const struct seen *next;
		dev_t dev;
		ino_t ino;
	} *seen;
};

static bool was_visited(const struct walk *walk, const struct stat *st)
{
	for (const struct seen *seen = walk->seen; seen; seen = seen->next)
		if (seen->dev == st->st_dev && seen->ino == st->st_ino)
			return true;
	return false;
}

/* A store counts as visited only after success, or a link to it could have it passed over. */
static int search_once(struct walk *walk)
{
	struct seen *seen;
	struct stat st;
	bool exists = !stat(ncr_store_path(walk->store), &st);
	int result;

	if (exists ? was_visited(walk, &st) : errno == ENOENT || errno == ENOTDIR)
		return 0;
	result = ncr_store_find(walk->store, NCR_KIND_KEY, NULL, 0, NULL, 0, walk->visit, walk);
	if (exists && !result) {
		seen = xalloc(sizeof(*seen));
		*seen = (struct seen){ walk->seen, st.st_dev, st.st_ino };
		walk->seen = seen;
	}
	return result;
}

/* @opened is the result of opening walk->store. */
static void walk_store(struct walk *walk, int opened)
{
	int result = opened ?: walk->stopped_in ? 0 : search_once(walk);

	if (result > 0)
		walk->stopped_in = xformat("%s", ncr_store_path(walk->store));
	if (result < 0 && opened != -ENOENT) {
		note("%s", ncr_error());
		walk->tally.failed++;
	}
	if (!opened)
		ncr_store_close(walk->store);
}

/* Accounts may share a home directory. Its store belongs to one of them, who has a turn too. */
static bool is_housemates(const struct ncr_store *store, const struct passwd *user)
{
	const char *home = xformat("%s", user->pw_dir);
	const struct passwd *owner;
	struct stat st;

	if (stat(ncr_store_path(store), &st) || st.st_uid == user->pw_uid)
		return false;
	owner = getpwuid(st.st_uid);
	return owner && !strcmp(owner->pw_dir, home);
}

static void walk_all(struct walk *walk)
{
	const struct passwd *user;

	walk_store(walk, ncr_store_open(NCR_SYSTEM_STORE, &walk->store));
	if (stores_override())
		walk_store(walk, ncr_store_open(stores_override(), &walk->store));
	for (size_t i = 0; operand(i); i++)
		walk_store(walk, ncr_store_open(operand(i), &walk->store));
	setpwent();
	while ((user = getpwent())) {
		int opened = ncr_store_open_user(user->pw_uid, &walk->store);

		if (!opened && is_housemates(walk->store, user))
			ncr_store_close(walk->store);
		else
			walk_store(walk, opened);
	}
	endpwent();
}

static int stop_at_first(void *arg, struct ncr_object *object, const char *path, int error)
{
	(void)arg, (void)path, (void)error;
	ncr_object_free(object);
	return 1;
}

const char *sealed_find_any(void)
{
	struct walk walk = { .visit = stop_at_first };

	walk_all(&walk);
	return walk.stopped_in;
}

static int reseal_once(struct ncr_store *store, struct ncr_object *object)
{
	struct bytes sealed = object_field(object, NCR_FIELD_VALUE);
	uint8_t *resealed;
	ssize_t len = ncr_key_reseal(kernel(), sealed.data, sealed.len, &resealed);
	int err;

	if (len < 0)
		return (int)len;
	err = ncr_object_set(object, NCR_FIELD_VALUE, resealed, len);
	ncr_free(resealed);
	return err ?: ncr_store_update(store, object);
}

/* Consumes @object. */
static int reseal(struct ncr_store *store, struct ncr_object *object)
{
	int err = reseal_once(store, object);

	for (int tries = 1; err == -ESTALE && tries < MAX_TRIES; tries++) {
		struct ncr_object *current;

		err = ncr_store_refresh(store, object, &current);
		if (err > 0) {
			ncr_object_free(object);
			object = current;
		}
		if (err >= 0)
			err = reseal_once(store, object);
	}
	ncr_object_free(object);
	return err;
}

static int visit_to_reseal(void *arg, struct ncr_object *object, const char *path, int error)
{
	struct walk *walk = arg;
	int err = object ? reseal(walk->store, object) : error;

	if (!err) {
		walk->tally.done++;
	} else if (err != -ENOENT) {
		if (object)
			note("cannot reseal %s: %s", path, ncr_error());
		else
			note("%s", ncr_error());
		if (err == -EBADMSG || err == -EXDEV)
			walk->tally.beyond_help++;
		else
			walk->tally.failed++;
	}
	return 0;
}

struct tally sealed_reseal_all(void)
{
	struct walk walk = { .visit = visit_to_reseal };

	walk_all(&walk);
	return walk.tally;
}
