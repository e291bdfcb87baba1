// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Hints: empty files, INDEX_DIR/HASH/FILE@DIR, that say where an object with some
 * id, label or serial may be. A hint is written before its object and removed
 * after it, and a reader checks the object, so a stale one does no harm.
 */
#include <endian.h>
#include <stdio.h>
#include <time.h>

#include "private.h"

/* Has the top directory's time if the hints were complete then, or zero during a change. */
#define STAMP "complete"

static const char *const domains[INDEX_KEYS] = { "id", "label", "serial" };

struct hint {
	char hash[HASH_TEXT_SIZE];
	char name[sizeof(struct place)];
};

static struct hint hint_for(const struct ncr_object *object, enum index_key key,
			    const struct place *place)
{
	struct file_name name = { };
	struct bytes value;
	struct hint hint;

	if (key == BY_SERIAL) {
		name_parse(place->file, &name);
		name.serial = htole64(name.serial);
		value = (struct bytes){ &name.serial, sizeof(name.serial) };
	} else {
		value = object_field(object, key == BY_ID ? NCR_FIELD_ID : NCR_FIELD_LABEL);
	}
	name_hash(domains[key], value, hint.hash);
	(void)snprintf(hint.name, sizeof(hint.name), "%s@%s", place->file, place->dir);
	return hint;
}

bool index_parse(const char *hint, struct place *place)
{
	const char *at = strchr(hint, '@');
	char file[FILE_NAME_SIZE] = "";

	if (!at || at - hint >= FILE_NAME_SIZE)
		return false;
	memcpy(file, hint, at - hint);
	return place_set(place, at + 1, file);
}

/* Sets errno and returns -1, as a system call does. */
int index_list(const struct view *view, enum index_key key, struct bytes value,
	       struct listing *hints)
{
	int index = dir_open(view->top, INDEX_DIR);
	char hash[HASH_TEXT_SIZE];
	int ret;

	*hints = (struct listing){ };
	if (index < 0)
		return errno == ENOENT ? 0 : -1;
	name_hash(domains[key], value, hash);
	ret = dir_list_at(index, hash, hints);
	close_quietly(index);
	return ret;
}

/* Anything else of that name is in the way, and can be made again. */
static int index_ensure(const struct view *view, int parent, const char *name)
{
	int dir = dir_ensure(parent, name, view_dir_mode(view), view->scratch);

	if (dir < 0 && errno == ENOTDIR && !unlinkat(parent, name, 0))
		dir = dir_ensure(parent, name, view_dir_mode(view), view->scratch);
	return dir;
}

static int add_hint(const struct view *view, struct hint hint)
{
	int index = index_ensure(view, view->top, INDEX_DIR);
	int dir = index < 0 ? -1 : index_ensure(view, index, hint.hash);
	int ret = 0;

	if (dir < 0 || (mknodat(dir, hint.name, S_IFREG | 0600, 0) ? errno != EEXIST : fsync(dir)))
		ret = fail_writing(view);
	close_quietly(dir);
	close_quietly(index);
	return ret;
}

static void remove_hint(const struct view *view, struct hint hint)
{
	int index = dir_open(view->top, INDEX_DIR);
	int dir = index < 0 ? -1 : dir_open(index, hint.hash);

	if (dir >= 0) {
		unlinkat(dir, hint.name, 0);
		unlinkat(index, hint.hash, AT_REMOVEDIR);
	}
	close_quietly(dir);
	close_quietly(index);
}

int index_add(const struct view *view, const struct ncr_object *object, const struct place *place,
	      bool moved)
{
	int ret = add_hint(view, hint_for(object, BY_ID, place));
	char home[DIR_NAME_SIZE];

	name_label(object_field(object, NCR_FIELD_LABEL), home);
	if (!ret && strcmp(home, place->dir) != 0)
		ret = add_hint(view, hint_for(object, BY_LABEL, place));
	if (!ret && moved)
		ret = add_hint(view, hint_for(object, BY_SERIAL, place));
	return ret;
}

void index_remove(const struct view *view, const struct ncr_object *object,
		  const struct place *place, const struct ncr_object *successor)
{
	for (enum index_key key = 0; key < INDEX_KEYS; key++) {
		struct hint hint = hint_for(object, key, place);

		if (!successor || strcmp(hint.hash, hint_for(successor, key, place).hash) != 0)
			remove_hint(view, hint);
	}
}

enum state { OUTDATED, CHANGING, COMPLETE };

static enum state index_state(const struct view *view)
{
	struct stat top, stamp;

	if (fstatat(view->top, INDEX_DIR "/" STAMP, &stamp, AT_SYMLINK_NOFOLLOW) ||
	    fstat(view->top, &top))
		return OUTDATED;
	if (!stamp.st_mtim.tv_sec && !stamp.st_mtim.tv_nsec)
		return CHANGING;
	return memcmp(&top.st_mtim, &stamp.st_mtim, sizeof(top.st_mtim)) ? OUTDATED : COMPLETE;
}

bool index_is_trusted(const struct view *view)
{
	return index_state(view) != OUTDATED;
}

static void set_stamp(const struct view *view, const struct timespec times[2])
{
	int index = index_ensure(view, view->top, INDEX_DIR);

	if (index < 0)
		return;
	mknodat(index, STAMP, S_IFREG | 0600, 0);
	utimensat(index, STAMP, times, AT_SYMLINK_NOFOLLOW);
	close(index);
}

static int restore_hints(struct search *search, struct ncr_object *object,
			 const struct place *place, int error)
{
	int ret;

	/* A damaged file is found by no id. Any other may be readable next time. */
	if (!object && error != -EBADMSG && error != -EPROTONOSUPPORT)
		*(bool *)search->arg = false;
	ret = object ? index_add(search->view, object, place, false) : 0;
	ncr_object_free(object);
	return ret;
}

/* A failure is not the caller's: searches that find nothing just read every file. */
void index_begin(struct view *view)
{
	static const struct timespec zero[2];
	bool complete = true;
	struct search all = { .view = view, .visit = restore_hints, .arg = &complete };

	view->indexed = index_state(view) == COMPLETE || (!search_run(&all) && complete);
	if (view->indexed)
		set_stamp(view, zero);
	else
		set_stamp(view, (struct timespec[]){ { .tv_sec = 1 }, { .tv_sec = 1 } });
}

/* A precise time, which no later change by hand can share. */
void index_end(const struct view *view)
{
	struct timespec now[2] = { { .tv_nsec = UTIME_OMIT } };

	if (view->indexed && !clock_gettime(CLOCK_REALTIME, &now[1]) && !futimens(view->top, now))
		set_stamp(view, now);
}
