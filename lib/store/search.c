// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Finding objects, with no lock. A pass can miss an object that a writer is
 * renaming, so it is repeated if the writers' sequence says that one may have.
 */
#include <endian.h>
#include <search.h>
#include <stdlib.h>

#include "private.h"

#define MAX_PASSES 16

/* A file that has been visited. Copies made by hand share a serial. */
struct seen {
	uint64_t serial;
	struct seen *copy;
	char dir[];
};

static int compare_seen(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

static void free_seen(void *node)
{
	for (struct seen *seen = node, *copy; seen; seen = copy) {
		copy = seen->copy;
		free(seen);
	}
}

/* One serial in two places is a file that moved, unless both are there: then it is a copy. */
static bool was_seen(struct search *search, uint64_t serial, const struct place *place)
{
	struct seen **found = tfind(&serial, &search->seen, compare_seen);
	struct place earlier;
	struct stat st;

	for (struct seen *seen = found ? *found : NULL; seen; seen = seen->copy) {
		if (!strcmp(seen->dir, place->dir) ||
		    !place_set(&earlier, seen->dir, place->file) ||
		    file_stat(search->view, &earlier, &st) || file_stat(search->view, place, &st))
			return true;
	}
	return false;
}

static int search_remember(struct search *search, uint64_t serial, const struct place *place)
{
	size_t size = strlen(place->dir) + 1;
	struct seen *seen = malloc(sizeof(*seen) + size), **first = NULL;

	if (seen) {
		*seen = (struct seen){ .serial = serial };
		memcpy(seen->dir, place->dir, size);
		first = tsearch(seen, &search->seen, compare_seen);
	}
	if (!first) {
		free(seen);
		return fail_memory();
	}
	if (*first != seen) {
		seen->copy = (*first)->copy;
		(*first)->copy = seen;
	}
	return 0;
}

static bool search_matches(struct bytes wanted, const struct ncr_object *object,
			   enum ncr_field field)
{
	return !wanted.data || bytes_equal(wanted, object_field(object, field));
}

static int search_consider(struct search *search, const struct place *place)
{
	struct ncr_object *object;
	struct file_name name;
	int error, ret;

	if (!name_parse(place->file, &name) || (search->kind && search->kind != name.kind) ||
	    (search->serial && search->serial != name.serial) ||
	    was_seen(search, name.serial, place) || pending_has(search->view, place->file))
		return 0;
	error = file_read(search->view, place, &object);
	if (error == -ENOMEM)
		return error;
	if (error == -ENOENT || (error && search->quiet))
		return 0;
	/* It may have moved here since the first look. */
	if (was_seen(search, name.serial, place) ||
	    (object && !(search_matches(search->label, object, NCR_FIELD_LABEL) &&
			 search_matches(search->id, object, NCR_FIELD_ID)))) {
		ncr_object_free(object);
		return 0;
	}
	ret = search_remember(search, name.serial, place);
	if (!ret)
		return search->visit(search, object, place, error);
	ncr_object_free(object);
	return ret;
}

static int report_dir(struct search *search, const char *dir)
{
	int error = fail_errno("cannot read %s/%s", search->view->store->path, dir);
	struct place place = { };

	if (error == -ENOMEM)
		return error;
	memcpy(place.dir, dir, strlen(dir) + 1);
	return search->quiet ? 0 : search->visit(search, NULL, &place, error);
}

static int search_dir(struct search *search, const char *dir)
{
	struct listing files;
	struct place place;
	int ret = 0;

	if (dir_list_at(search->view->top, dir, &files))
		return errno == ENOTDIR ? 0 : report_dir(search, dir);
	for (int i = 0; !ret && i < files.count; i++) {
		if (place_set(&place, dir, listing_name(&files, i)))
			ret = search_consider(search, &place);
	}
	listing_free(&files);
	return ret;
}

static int search_all(struct search *search)
{
	struct listing dirs;
	int ret = dir_list(search->view->top, &dirs) ? fail_reading(search->view) : 0;

	for (int i = 0; !ret && i < dirs.count; i++) {
		if (name_is_label(listing_name(&dirs, i)))
			ret = search_dir(search, listing_name(&dirs, i));
	}
	listing_free(&dirs);
	return ret;
}

static int search_hints(struct search *search, enum index_key key, struct bytes value)
{
	struct listing hints;
	struct place place;
	int ret = 0;

	if (index_list(search->view, key, value, &hints))
		return errno == ENOTDIR ? 0 : report_dir(search, INDEX_DIR);
	for (int i = 0; !ret && i < hints.count; i++) {
		if (index_parse(listing_name(&hints, i), &place))
			ret = search_consider(search, &place);
	}
	listing_free(&hints);
	return ret;
}

static int search_once(struct search *search)
{
	uint64_t serial = htole64(search->serial);
	char dir[DIR_NAME_SIZE];

	if (serial)
		return search_hints(search, BY_SERIAL, (struct bytes){ &serial, sizeof(serial) });
	/* Many objects may have the empty label. */
	if (search->id.data && !search->label.len)
		return search_hints(search, BY_ID, search->id);
	if (!search->label.data)
		return search_all(search);
	name_label(search->label, dir);
	return search_dir(search, dir) ?: search_hints(search, BY_LABEL, search->label);
}

/* While the sequence stays odd there is one rename, so one of two passes is whole. */
static int search_until_stable(struct search *search)
{
	off_t before = writer_sequence(search->view), earlier = -1;

	for (int pass = 0; pass < MAX_PASSES; pass++) {
		int ret = search_once(search);
		off_t after = ret ? 0 : writer_sequence(search->view);

		if (ret || (after == before && (!(after & 1) || before == earlier)))
			return ret;
		earlier = before;
		before = after;
	}
	return 0;
}

int search_run(struct search *search)
{
	int ret;

	if (search->view->top < 0)
		return 0;
	ret = search_until_stable(search);
	/* What was copied in by hand has no hints until the next writer comes. */
	if (!ret && !search->seen && (search->label.data || search->id.data) &&
	    search->view->lock < 0 && !index_is_trusted(search->view)) {
		search->quiet = true;
		ret = search_all(search);
	}
	tdestroy(search->seen, free_seen);
	search->seen = NULL;
	return ret;
}

struct caller {
	ncr_store_visit visit;
	void *arg;
};

/* The caller's code runs with the caller's own rights. */
static int visit_caller(struct search *search, struct ncr_object *object, const struct place *place,
			int error)
{
	char *path = place_path(search->view->store, place);
	const struct caller *caller = search->arg;
	int ret;

	if (!path) {
		ncr_object_free(object);
		return fail_memory();
	}
	view_leave(search->view);
	ret = caller->visit(caller->arg, object, path, error);
	free(path);
	return view_enter(search->view) ?: ret;
}

int ncr_store_find(struct ncr_store *store, enum ncr_kind kind, const void *label, size_t label_len,
		   const void *id, size_t id_len, ncr_store_visit visit, void *arg)
{
	struct caller caller = { visit, arg };
	struct view view;
	struct search search = {
		.view = &view,
		.kind = kind,
		.label = { label, label ? label_len : 0 },
		.id = { id, id_len },
		.visit = visit_caller,
		.arg = &caller,
	};
	int ret = view_open(&view, store, VIEW_READ);

	if (ret)
		return ret;
	ret = search_run(&search);
	view_close(&view);
	return ret;
}
