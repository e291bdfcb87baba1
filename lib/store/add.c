// SPDX-License-Identifier: LGPL-2.1-or-later
/* Adding objects: all of them or none, whenever the writer is killed. */
#include <stdio.h>
#include <stdlib.h>

#include "private.h"
#include "secret.h"

struct batch {
	struct view view;
	struct ncr_object *const *objects;
	struct stored *stored;		/* the objects get these once all is done */
	size_t count;
};

static int refuse_key(struct search *search, struct ncr_object *object, const struct place *place,
		      int error)
{
	struct file_name name;

	ncr_object_free(object);
	if (!name_parse(place->file, &name))
		return error;
	if (!kind_is_key(name.kind))
		return 0;
	return fail(EEXIST, "%s already has a key of that name; delete it first, or choose another",
		    search->view->store->path);
}

static int check_unused(struct batch *batch)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < batch->count; i++) {
		struct search search = { .view = &batch->view, .visit = refuse_key };

		search.label = object_field(batch->objects[i], NCR_FIELD_LABEL);
		if (kind_is_key(batch->objects[i]->kind))
			ret = search_run(&search);
	}
	return ret;
}

/* Raises @order to the highest in @dir. */
static int last_order(const struct view *view, const char *dir, unsigned long *order)
{
	struct file_name name;
	struct listing files;

	if (dir_list_at(view->top, dir, &files))
		return fail_errno("cannot write to %s/%s", view->store->path, dir);
	for (int i = 0; i < files.count; i++) {
		if (name_parse(listing_name(&files, i), &name) && name.order > *order)
			*order = name.order;
	}
	listing_free(&files);
	return 0;
}

/*
 * Names the file of object @i, after the one that @name describes if they share a
 * label. Only a certificate must also follow what is stored: reading the directory
 * for a key would be slow where thousands have the empty label.
 */
static int choose_place(struct batch *batch, size_t i, struct file_name *name)
{
	enum ncr_kind kind = batch->objects[i]->kind;
	struct stored *stored = &batch->stored[i];
	int ret = 0;

	name_label(object_field(batch->objects[i], NCR_FIELD_LABEL), stored->place.dir);
	if (!i || strcmp(stored->place.dir, stored[-1].place.dir) != 0)
		*name = (struct file_name){ };
	if (kind == NCR_KIND_CERT && name->kind != NCR_KIND_CERT)
		ret = last_order(&batch->view, stored->place.dir, &name->order);
	name->order++;
	name->kind = kind;
	for (name->serial = 0; !ret && !name->serial;)
		ret = secret_random(&name->serial, sizeof(name->serial));
	if (ret)
		return ret;
	name_file(name, stored->place.file);
	stored->serial = name->serial;
	stored->revision = 1;
	stored->path = place_path(batch->view.store, &stored->place);
	return stored->path ? 0 : fail_memory();
}

/* A new name: its directory is finished elsewhere, and then renamed into place. */
static int add_directory(struct batch *batch)
{
	const struct view *view = &batch->view;
	char temporary[TEMP_NAME_SIZE];
	int dir = dir_make_temporary(view->scratch, temporary, view_dir_mode(view));
	int ret = dir < 0 ? fail_writing(view) : 0;
	struct file_name name = { };

	for (size_t i = 0; !ret && i < batch->count; i++) {
		struct stored *stored = &batch->stored[i];

		ret = choose_place(batch, i, &name) ?:
		      index_add(view, batch->objects[i], &stored->place, false) ?:
		      file_write(view, dir, stored->place.file, batch->objects[i], stored);
	}
	if (!ret && (fsync(dir) ||
		     renameat(view->scratch, temporary, view->top, batch->stored->place.dir) ||
		     fsync(view->top)))
		ret = fail_writing(view);
	close_quietly(dir);
	return ret;
}

static int add_files(struct batch *batch)
{
	const struct view *view = &batch->view;
	bool several = batch->count > 1;
	struct file_name name = { };
	int ret = 0;

	for (size_t i = 0; !ret && i < batch->count; i++) {
		struct stored *stored = &batch->stored[i];

		ret = choose_place(batch, i, &name) ?:
		      (several ? pending_add(view, &stored->place) : 0) ?:
		      index_add(view, batch->objects[i], &stored->place, false) ?:
		      file_publish(view, batch->objects[i], stored);
	}
	return ret || !several ? ret : pending_commit(view);
}

static bool is_new_name(const struct batch *batch)
{
	struct bytes label = object_field(batch->objects[0], NCR_FIELD_LABEL);
	char dir[DIR_NAME_SIZE];
	struct stat st;

	for (size_t i = 1; i < batch->count; i++) {
		if (!bytes_equal(label, object_field(batch->objects[i], NCR_FIELD_LABEL)))
			return false;
	}
	name_label(label, dir);
	return fstatat(batch->view.top, dir, &st, AT_SYMLINK_NOFOLLOW) && errno == ENOENT;
}

/* Takes back what a failed addition left, and keeps that failure's message. */
static void add_undo(struct batch *batch)
{
	char message[ERROR_SIZE];

	(void)snprintf(message, sizeof(message), "%s", ncr_error());
	for (size_t i = 0; i < batch->count && batch->stored[i].path; i++) {
		const struct place *place = &batch->stored[i].place;

		if (!file_remove(&batch->view, place))
			index_remove(&batch->view, batch->objects[i], place, NULL);
	}
	pending_undo(&batch->view);
	error_set("%s", message);
}

static int store_add(struct batch *batch, struct ncr_store *store, unsigned int flags)
{
	int ret = writer_begin(&batch->view, store, VIEW_CREATE);

	if (ret)
		return ret;
	if (flags & NCR_STORE_EXCLUSIVE)
		ret = check_unused(batch);
	if (!ret)
		ret = is_new_name(batch) ? add_directory(batch) : add_files(batch);
	if (ret)
		add_undo(batch);
	writer_end(&batch->view);
	return ret;
}

static int check_request(struct ncr_object *const *objects, size_t count, unsigned int flags)
{
	if (flags & ~NCR_STORE_EXCLUSIVE)
		return fail(EOPNOTSUPP, "the flags %#x are unknown", flags);
	for (size_t i = 0; i < count; i++) {
		if (!objects[i])
			return fail_memory();
		if (kind_is_key(objects[i]->kind) && !objects[i]->info)
			return fail(ENODATA, "the object has not been given a key");
	}
	return 0;
}

int ncr_store_add(struct ncr_store *store, struct ncr_object *const *objects, size_t count,
		  unsigned int flags)
{
	struct batch batch = { .objects = objects, .count = count };
	int ret = check_request(objects, count, flags);

	for (size_t i = 0; !ret && i < count; i++)
		ret = objects[i]->kind == NCR_KIND_KEY ? object_set_created(objects[i]) : 0;
	if (ret || !count)
		return ret;
	batch.stored = calloc(count, sizeof(*batch.stored));
	if (!batch.stored)
		return fail_memory();
	ret = store_add(&batch, store, flags);
	for (size_t i = 0; i < count; i++) {
		free(ret ? batch.stored[i].path : objects[i]->stored.path);
		if (!ret)
			objects[i]->stored = batch.stored[i];
	}
	free(batch.stored);
	return ret;
}
