// SPDX-License-Identifier: LGPL-2.1-or-later
/* Removing objects. This needs no free space. */
#include <stdio.h>
#include <stdlib.h>

#include "private.h"

/* @object is NULL if the file is damaged. */
static int remove_at(struct view *view, const struct ncr_object *object, const struct place *place)
{
	int ret = file_remove(view, place);

	if (!ret && object)
		index_remove(view, object, place, NULL);
	return ret;
}

int ncr_store_remove(struct ncr_store *store, const struct ncr_object *object)
{
	struct ncr_object *current;
	struct view view;
	int ret = writer_begin(&view, store, VIEW_CHANGE);

	if (ret)
		return ret;
	ret = object_locate(&view, object, &current);
	if (!ret)
		ret = remove_at(&view, current, &current->stored.place);
	else if (ret == -EBADMSG)
		ret = remove_at(&view, object, &object->stored.place);
	ncr_object_free(current);
	writer_end(&view);
	return ret;
}

struct doomed {
	struct doomed *next;
	struct ncr_object *object;
	struct place place;
};

struct removal {
	char dir[DIR_NAME_SIZE];	/* the label's own */
	struct doomed *last;
	int count;
	int count_in_dir;
};

static int remove_collect(struct search *search, struct ncr_object *object,
			  const struct place *place, int error)
{
	struct removal *removal = search->arg;
	bool in_dir = !strcmp(place->dir, removal->dir);
	struct doomed *doomed;

	if (!*place->file)
		return error;
	/* A hint alone does not show whose a damaged file is. */
	if (!object && !in_dir)
		return 0;
	doomed = malloc(sizeof(*doomed));
	if (!doomed) {
		ncr_object_free(object);
		return fail_memory();
	}
	*doomed = (struct doomed){ removal->last, object, *place };
	removal->last = doomed;
	removal->count++;
	removal->count_in_dir += in_dir;
	return 0;
}

/* Takes the directory away in one step, unless it holds anything else. */
static int discard_directory(struct view *view, const struct removal *removal)
{
	char trash[TEMP_NAME_SIZE];
	struct listing files;
	bool whole;

	dir_list_at(view->top, removal->dir, &files);
	whole = files.count && files.count == removal->count_in_dir;
	listing_free(&files);
	if (!whole || name_temporary(trash) ||
	    renameat(view->top, removal->dir, view->scratch, trash))
		return 0;
	return fsync(view->top) ? fail_writing(view) : 0;
}

int ncr_store_remove_label(struct ncr_store *store, const void *label, size_t label_len)
{
	struct removal removal = { };
	struct view view;
	struct search search = {
		.view = &view, .label = { label ?: "", label_len }, .visit = remove_collect,
		.arg = &removal,
	};
	int ret = writer_begin(&view, store, VIEW_CHANGE);

	if (ret)
		return ret;
	name_label(search.label, removal.dir);
	ret = search_run(&search) ?: discard_directory(&view, &removal);
	while (removal.last) {
		struct doomed *doomed = removal.last;

		if (!ret)
			ret = remove_at(&view, doomed->object, &doomed->place);
		removal.last = doomed->next;
		ncr_object_free(doomed->object);
		free(doomed);
	}
	writer_end(&view);
	return ret ?: removal.count;
}
