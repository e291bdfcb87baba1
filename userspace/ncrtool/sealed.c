// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <limits.h>
#include <ncr/named.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "options.h"
#include "sealed.h"
#include "stores.h"
#include "watchdog.h"

/* Others may be changing a key while it is resealed. */
#define MAX_TRIES 16

struct place {
	struct place *next;
	const char *path;	/* NULL for the store in a home */
	const char *user;
	uid_t uid;
};

/* A child process works on a copy of this, so it comes back with nothing that was allocated. */
struct walk {
	ncr_store_visit visit;
	const struct place *place;
	struct ncr_store *store;
	struct tally tally;
	char stopped_in[PATH_MAX];
};

/* The stores that this process has finished. */
static const struct seen {
	const struct seen *next;
	dev_t dev;
	ino_t ino;
} *visited;

static enum ncr_field sealed_field(const struct ncr_object *object)
{
	return ncr_object_kind(object) == NCR_KIND_DATA ? NCR_FIELD_DATA_KEY : NCR_FIELD_VALUE;
}

struct bytes sealed_part(const struct ncr_object *object)
{
	return object_field(object, sealed_field(object));
}

int sealed_search(struct ncr_store *store, ncr_store_visit visit, void *arg)
{
	return ncr_store_find(store, NCR_KIND_KEY, NULL, 0, NULL, 0, visit, arg) ?:
	       ncr_store_find(store, NCR_KIND_DATA, NULL, 0, NULL, 0, visit, arg);
}

static bool was_visited(const struct stat *st)
{
	for (const struct seen *seen = visited; seen; seen = seen->next)
		if (seen->dev == st->st_dev && seen->ino == st->st_ino)
			return true;
	return false;
}

static int search_token(void *arg, struct ncr_store *token)
{
	struct walk *walk = arg;
	struct ncr_store *store = walk->store;
	int result;

	walk->store = token;
	result = sealed_search(token, walk->visit, walk);
	walk->store = store;
	ncr_store_close(token);
	if (result < 0) {
		note("%s", ncr_error());
		walk->tally.failed++;
	}
	return result > 0;
}

/* A store counts as visited only after success, or a link to it could have it passed over. */
static int search_once(struct walk *walk)
{
	struct seen *seen;
	struct stat st;
	bool exists = !stat(ncr_store_path(walk->store), &st);
	int result;

	if (exists ? was_visited(&st) : errno == ENOENT || errno == ENOTDIR)
		return 0;
	result = sealed_search(walk->store, walk->visit, walk) ?:
		 ncr_named_list(walk->store, search_token, walk);
	if (exists && !result) {
		seen = xalloc(sizeof(*seen));
		*seen = (struct seen){ visited, st.st_dev, st.st_ino };
		visited = seen;
	}
	return result;
}

/* Accounts may share a home directory. Its store belongs to one of them, who has a turn too. */
static bool is_housemates(const struct ncr_store *store, uid_t uid)
{
	const struct passwd *user;
	const char *home;
	struct stat st;

	if (stat(ncr_store_path(store), &st) || st.st_uid == uid)
		return false;
	user = getpwuid(uid);
	if (!user)
		return false;
	home = xformat("%s", user->pw_dir);
	user = getpwuid(st.st_uid);
	return user && !strcmp(user->pw_dir, home);
}

static void walk_store(struct walk *walk)
{
	const struct place *place = walk->place;
	int result = place->path ? ncr_store_open(place->path, &walk->store) :
				   ncr_store_open_user(place->uid, &walk->store);

	if (result == -ENOENT)
		return;
	if (!result && (place->path || !is_housemates(walk->store, place->uid)))
		result = search_once(walk);
	if (result > 0)
		snprintf(walk->stopped_in, PATH_MAX, "%s", ncr_store_path(walk->store));
	if (result < 0) {
		note("%s", ncr_error());
		walk->tally.failed++;
	}
	ncr_store_close(walk->store);
}

static struct place **sealed_append(struct place **end, struct place place)
{
	*end = memcpy(xalloc(sizeof(place)), &place, sizeof(place));
	return &(*end)->next;
}

static const struct place *list_other_places(void)
{
	struct place *first = NULL, **end = &first;
	const struct passwd *user;

	if (stores_override())
		end = sealed_append(end, (struct place){ .path = stores_override() });
	for (size_t i = 0; operand(i); i++)
		end = sealed_append(end, (struct place){ .path = operand(i) });
	setpwent();
	while ((user = getpwent()))
		end = sealed_append(end, (struct place){ .user = xformat("%s", user->pw_name),
							 .uid = user->pw_uid });
	endpwent();
	return first;
}

static const char *sealed_describe(const struct place *place)
{
	return place->path ? xformat("the key store %s", place->path) :
			     xformat("the home of %s", place->user);
}

static void walk_on(void *state)
{
	for (struct walk *walk = state; walk->place && !*walk->stopped_in;
	     walk->place = walk->place->next) {
		watchdog_progress();
		walk_store(walk);
	}
}

static void walk_watched(struct walk *walk)
{
	const char *trouble;

	while ((trouble = watchdog_run(walk_on, walk, sizeof(*walk))) && walk->place) {
		note("%s %s", sealed_describe(walk->place), trouble);
		walk->tally.failed++;
		walk->place = walk->place->next;
	}
}

static void walk_all(struct walk *walk)
{
	static const struct place system = { .path = NCR_SYSTEM_STORE };

	/* That one is worth waiting for, as only root can hold it up. */
	walk->place = &system;
	walk_store(walk);
	walk->place = list_other_places();
	walk_watched(walk);
}

static int stop_at_first(void *arg, struct ncr_object *object, const char *path, int error)
{
	bool is_sealed = !object || sealed_part(object).len;

	(void)arg, (void)path, (void)error;
	watchdog_progress();
	ncr_object_free(object);
	return is_sealed;
}

const char *sealed_find_any(void)
{
	struct walk walk = { .visit = stop_at_first };

	walk_all(&walk);
	return *walk.stopped_in ? xformat("%s", walk.stopped_in) : NULL;
}

static int reseal_part(struct ncr_object *object)
{
	struct bytes sealed = sealed_part(object);
	uint8_t *resealed;
	ssize_t len = ncr_key_reseal(kernel(), sealed.data, sealed.len, &resealed);
	int err;

	if (len < 0)
		return (int)len;
	err = ncr_object_set(object, sealed_field(object), resealed, len);
	ncr_free(resealed);
	return err ?: 1;
}

/* Positive if it did. Data that is in the clear is sealed for the first time, if it is private. */
static int reseal_once(struct ncr_store *store, struct ncr_object *object)
{
	bool is_clear = ncr_object_kind(object) == NCR_KIND_DATA && !sealed_part(object).len;
	int result = is_clear ? ncr_object_seal(object, kernel()) : reseal_part(object);

	return result > 0 ? ncr_store_update(store, object) ?: 1 : result;
}

/* Consumes @object. */
static int reseal_sealed(struct ncr_store *store, struct ncr_object *object)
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
	int err = object ? reseal_sealed(walk->store, object) : error;

	watchdog_progress();
	if (err >= 0) {
		walk->tally.done += err;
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

struct tally sealed_reseal(const char *path)
{
	struct walk walk = { .visit = visit_to_reseal, .place = &(struct place){ .path = path } };

	walk_watched(&walk);
	return walk.tally;
}
